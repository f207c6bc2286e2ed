package cocoa

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"unicode/utf16"
	"unsafe"

	"deskbridge/platform/macos/rules"

	"github.com/ebitengine/purego"
	"github.com/ebitengine/purego/objc"
)

// Bind loads frameworks, and fills each field of a struct with the C function of that name.
func Bind(functions any, frameworks ...string) error {
	for _, name := range frameworks {
		if _, err := purego.Dlopen("/System/Library/Frameworks/"+name+".framework/"+name, purego.RTLD_LAZY|purego.RTLD_GLOBAL); err != nil {
			return fmt.Errorf("load %s: %w", name, err)
		}
	}
	for field, value := range reflect.ValueOf(functions).Elem().Fields() {
		name := field.Name
		if symbol, renamed := field.Tag.Lookup("c"); renamed {
			name = symbol
		}
		address, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
		if err != nil {
			return fmt.Errorf("find %s: %w", name, err)
		}
		purego.RegisterFunc(value.Addr().Interface(), address)
	}
	return nil
}

// Global returns the object in an exported variable, or nil.
func Global(name string) Object {
	address, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
	if err != nil {
		return 0
	}
	return **(**Object)(unsafe.Pointer(&address))
}

// Object is an Objective-C or Core Foundation object. Messages to nil, which is zero, return zero.
type Object uintptr

// Class returns a class, or nil if this system has none of that name.
func Class(name string) Object { return Object(objc.GetClass(name)) }

// New returns a new instance of a class.
func New(class string) Object { return Class(class).Send("new").Own() }

// Make returns a new instance of a class, given one of its init methods.
func Make(class, init string, arguments ...any) Object {
	return Class(class).Send("alloc").Send(init, arguments...).Own()
}

var selectors sync.Map // Registering one takes the runtime's lock.

// Selector returns the selector with that name.
func Selector(name string) objc.SEL {
	known, _ := selectors.Load(name)
	selector, found := known.(objc.SEL)
	if !found {
		selector = objc.RegisterName(name)
		selectors.Store(name, selector)
	}
	return selector
}

// Send sends a message that returns an object, or nothing. Where it takes a CGFloat, pass a float64.
func (o Object) Send(message string, arguments ...any) Object {
	return Object(objc.ID(o).Send(Selector(message), arguments...))
}

// Ask sends a message that returns something else.
func Ask[T any](o Object, message string, arguments ...any) (answer T) {
	if o == 0 {
		return answer
	}
	return objc.Send[T](objc.ID(o), Selector(message), arguments...)
}

// Own hands the caller's reference to the pool.
func (o Object) Own() Object { return o.Send("autorelease") }

// Retain keeps an object beyond its pool, until Release.
func (o Object) Retain() Object { return o.Send("retain") }

// Release undoes Retain.
func (o Object) Release() { o.Send("release") }

// Pool begins an autorelease pool. A pool belongs to a thread, so the goroutine stays on its own until the end.
func Pool() (end func()) {
	runtime.LockOSThread()
	pool := Class("NSAutoreleasePool").Send("new")
	return func() {
		pool.Send("drain")
		runtime.UnlockOSThread()
	}
}

// Is reports whether it is an instance of a class. What another program sends can be of any, and
// a message that it does not know would end this process.
func (o Object) Is(class string) bool { return Ask[bool](o, "isKindOfClass:", Class(class)) }

// String makes an NSString.
func String(text string) Object {
	units := append(utf16.Encode([]rune(text)), 0) // So that even none have an address.
	return Class("NSString").Send("stringWithCharacters:length:", units, len(units)-1)
}

// maxUnits bounds what Text copies.
const maxUnits = 1 << 20

// Text returns a string's text, and "" for anything else.
func (o Object) Text() string {
	if !o.Is("NSString") {
		return ""
	}
	units := make([]uint16, min(int(o.Send("length")), maxUnits))
	if len(units) > 0 {
		o.Send("getCharacters:range:", units, rules.Span{Length: len(units)})
	}
	return string(utf16.Decode(units))
}

// Number returns a number's value, 1 for true, and zero for anything else.
func (o Object) Number() float64 {
	if !o.Is("NSNumber") {
		return 0
	}
	return Ask[float64](o, "doubleValue")
}

// Bool returns kCFBooleanTrue or kCFBooleanFalse.
func Bool(value bool) Object { return Class("NSNumber").Send("numberWithBool:", value) }

// Array makes an NSArray of objects that are not nil.
func Array(items ...Object) Object {
	array := New("NSMutableArray")
	for _, item := range items {
		array.Send("addObject:", item)
	}
	return array
}

// Items returns an array's items, and none for anything else.
func (o Object) Items() []Object {
	if !o.Is("NSArray") {
		return nil
	}
	items := make([]Object, o.Send("count"))
	for i := range items {
		items[i] = o.Send("objectAtIndex:", i)
	}
	return items
}

// Texts returns the text of each of an array's items.
func (o Object) Texts() (texts []string) {
	for _, item := range o.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

var keys sync.Map

// Key returns a string that is never freed, for one of a fixed set of names.
func Key(name string) Object {
	known, _ := keys.Load(name)
	key, found := known.(Object)
	if !found {
		key = String(name).Retain()
		keys.Store(name, key)
	}
	return key
}

// At returns what a dictionary has under a Key.
func (o Object) At(key string) Object { return o.Send("objectForKey:", Key(key)) }

// Failure converts an NSError.
func Failure(problem Object) error {
	if text := problem.Send("localizedDescription").Text(); text != "" {
		return errors.New(text)
	}
	return errors.New("the system gave no reason")
}

// Await passes start a completion handler that takes an object and an NSError, and waits for its call.
func Await(ctx context.Context, start func(handler objc.Block)) (Object, error) {
	type outcome struct {
		result Object
		err    error
	}
	done, abandoned := make(chan outcome), make(chan struct{})
	defer close(abandoned)
	// purego makes one callback for each type of block, so these do not use up its supply.
	handler := objc.NewBlock(func(_ objc.Block, result, problem objc.ID) {
		defer Pool()()
		got := outcome{result: Object(result).Retain()}
		if result == 0 {
			got.err = Failure(Object(problem))
		}
		go func() { // The handler may be called before start returns.
			select {
			case done <- got:
			case <-abandoned:
				defer Pool()()
				got.result.Release()
			}
		}()
	})
	defer handler.Release()
	start(handler)
	select {
	case got := <-done:
		return got.result.Own(), got.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}
