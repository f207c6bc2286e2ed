package pad

import (
	"errors"
	"fmt"
	"image"
	"runtime"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"
)

// form is the pad's window, of classic controls.
type form struct{ title, password, save, body win.HWND }

func show(o Options) error {
	runtime.LockOSThread()
	var (
		f                form
		red, green, blue byte
	)
	_, _ = fmt.Sscanf(o.Colour, "#%02x%02x%02x", &red, &green, &blue) // Without a colour, the controls cover it.
	class := win.WNDCLASSEX{
		LpfnWndProc: windows.NewCallback(f.handle), LpszClassName: windows.StringToUTF16Ptr(o.Class),
		HbrBackground: win.CreateBrushIndirect(&win.LOGBRUSH{LbColor: win.RGB(red, green, blue)}),
	}
	class.CbSize = uint32(unsafe.Sizeof(class))
	win.RegisterClassEx(&class)
	window := create(o.Class, o.Class, win.WS_OVERLAPPEDWINDOW, o.Area, 0)
	if window == 0 {
		return errors.New("the test window cannot be opened")
	}
	if o.Colour == "" {
		const row, field = 30, win.WS_CHILD | win.WS_VISIBLE | win.WS_TABSTOP
		width := o.Area.Dx()
		f.title = create("EDIT", "", field|win.WS_BORDER|win.ES_AUTOHSCROLL, image.Rect(0, 0, width, row), window)
		f.password = create("EDIT", Secret, field|win.WS_BORDER|win.ES_PASSWORD, image.Rect(0, row, width, 2*row), window)
		f.save = create("BUTTON", "Save", field, image.Rect(0, 2*row, width, 3*row), window)
		f.body = create("EDIT", "", field|win.ES_MULTILINE|win.ES_AUTOVSCROLL, image.Rect(0, 3*row, width, o.Area.Dy()), window)
		font := win.LOGFONT{LfHeight: -20}
		copy(font.LfFaceName[:], windows.StringToUTF16("Segoe UI"))
		win.SendMessage(f.body, win.WM_SETFONT, uintptr(win.CreateFontIndirect(&font)), 0)
	}
	win.ShowWindow(window, win.SW_SHOW)
	next := new(win.MSG)
	var pinned runtime.Pinner // GetMessage calls back into Go, where the stack can move.
	pinned.Pin(next)
	defer pinned.Unpin()
	for ; int32(win.GetMessage(next, 0, 0, 0)) > 0; win.DispatchMessage(next) {
		watch(next)
		win.TranslateMessage(next)
	}
	return nil
}

func create(class, text string, style uint32, area image.Rectangle, parent win.HWND) win.HWND {
	return win.CreateWindowEx(0, windows.StringToUTF16Ptr(class), windows.StringToUTF16Ptr(text), style,
		int32(area.Min.X), int32(area.Min.Y), int32(area.Dx()), int32(area.Dy()), parent, 0, 0, nil)
}

func (f *form) handle(window win.HWND, kind uint32, first, second uintptr) uintptr {
	switch control := win.HWND(second); {
	case kind == win.WM_DESTROY:
		win.PostQuitMessage(0)
	case kind == win.WM_SETFOCUS && f.body != 0:
		win.SetFocus(f.body)
	case kind != win.WM_COMMAND || control == 0:
		return win.DefWindowProc(window, kind, first, second)
	case control == f.save && win.HIWORD(uint32(first)) == win.BN_CLICKED:
		reportEvent("save")
	case (control == f.title || control == f.body) && win.HIWORD(uint32(first)) == win.EN_CHANGE:
		text := make([]uint16, win.SendMessage(control, win.WM_GETTEXTLENGTH, 0, 0)+1)
		_, _, _ = sendMessage.Call(uintptr(control), win.WM_GETTEXT, uintptr(len(text)), uintptr(unsafe.Pointer(&text[0])))
		win.NotifyWinEvent(win.EVENT_OBJECT_VALUECHANGE, control, win.OBJID_CLIENT, win.CHILDID_SELF) // Wine's controls leave this out.
		reportText(map[win.HWND]string{f.title: "title", f.body: "body"}[control], windows.UTF16ToString(text))
	}
	return 0
}

// sendMessage keeps a buffer in place while the message is handled, which the library's function does not.
var sendMessage = windows.NewLazySystemDLL("user32.dll").NewProc("SendMessageW")

var keyNames = map[uintptr]string{win.VK_LEFT: "Left", win.VK_END: "End"}

func watch(m *win.MSG) {
	const sidewaysWheel = 0x20e
	at, forwards := image.Pt(int(m.Pt.X), int(m.Pt.Y)), int16(m.WParam>>16) > 0
	switch m.Message {
	case win.WM_LBUTTONDOWN, win.WM_LBUTTONDBLCLK:
		reportButton("press", 1, at)
	case win.WM_LBUTTONUP:
		reportButton("release", 1, at)
	case win.WM_MOUSEWHEEL:
		reportEvent(map[bool]string{true: "scroll up", false: "scroll down"}[forwards])
	case sidewaysWheel:
		reportEvent(map[bool]string{true: "scroll right", false: "scroll left"}[forwards])
	case win.WM_KEYDOWN:
		name, control := keyNames[m.WParam], win.GetKeyState(win.VK_CONTROL) < 0
		if m.WParam >= 'A' && m.WParam <= 'Z' {
			name = string(rune(m.WParam))
		}
		if name != "" {
			reportKey(control, win.GetKeyState(win.VK_SHIFT) < 0, name)
		}
		if control && name == "A" { // A classic edit control lacks this shortcut.
			win.SendMessage(m.HWnd, win.EM_SETSEL, 0, ^uintptr(0))
		}
	}
}
