package shell

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Name is what runs commands.
const Name = "powershell"

func startKeeper(files []*os.File) (*os.Process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	reports := windows.Handle(files[3].Fd())
	if err := windows.SetHandleInformation(reports, windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT); err != nil {
		return nil, err
	}
	return os.StartProcess(program, []string{keeperName, strconv.Itoa(int(reports))}, &os.ProcAttr{
		Env: WithoutSecrets(os.Environ()), Files: files[:3],
		Sys: &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW, AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(reports)}},
	})
}

func inheritedFile(handle int) *os.File { return os.NewFile(uintptr(handle), "reports") }

// family is, inside a keeper, a command and all that it has started. The keeper puts itself in a job
// object, so they are born in it, and die when the keeper's handle closes.
type family struct {
	pid   int
	child *os.Process
}

// The command travels in a variable, which needs no quoting, and is taken out before it runs.
const (
	commandVariable = "DESKBRIDGE_COMMAND"
	launcher        = `[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); $ProgressPreference = 'SilentlyContinue'; ` +
		`$c = $env:DESKBRIDGE_COMMAND; $env:DESKBRIDGE_COMMAND = $null; Invoke-Expression $c`
	exitWithStatus = "\n\nif ($?) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }"
)

func startFamily(order job, stdout, stderr *os.File) (*family, error) {
	if err := enterJobObject(); err != nil {
		return nil, err
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return nil, err
	}
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer nothing.Close()
	program := filepath.Join(system, "WindowsPowerShell", "v1.0", "powershell.exe")
	child, err := os.StartProcess(program, []string{program, "-NoLogo", "-NoProfile", "-NonInteractive", "-Command", launcher}, &os.ProcAttr{
		Dir: order.Dir, Env: append(order.Env, commandVariable+"="+order.Command+exitWithStatus),
		Files: []*os.File{nothing, stdout, stderr}, Sys: &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW},
	})
	if err != nil {
		return nil, err
	}
	return &family{pid: child.Pid, child: child}, nil
}

func enterJobObject() error {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pinned runtime.Pinner // The call below takes the address as a plain number.
	pinned.Pin(&limits)
	defer pinned.Unpin()
	_, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(handle, windows.CurrentProcess())
}

// signal always kills: Windows cannot ask a program without a window to end.
func (f *family) signal(bool) { _ = f.child.Kill() }

func (f *family) wait() int {
	state, err := f.child.Wait()
	if err != nil {
		return 1
	}
	return state.ExitCode()
}

// killOrphan has nothing to do: the job object closed with the keeper.
func killOrphan(int) (exitCode int) { return 1 }

// loginEnvironment is our own, which Windows built from the account's settings.
func loginEnvironment(*keepers) []string { return WithoutSecrets(os.Environ()) }
