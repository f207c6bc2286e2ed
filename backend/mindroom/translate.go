package mindroom

import (
	"errors"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
	"deskbridge/backend/matrix"
)

// renderer makes the reply to a run whose step has completed.
type renderer func(report engine.Report, upload uploader) response

type uploader func(data []byte, mimeType string) (*matrix.Media, error)

// translators fill in a job's run and renderer from its parameters, for each of the wire's actions.
var translators = map[string]func(*job) error{
	"status":         translateStatus,
	"request_status": translateRequestStatus,
	"list_apps":      translateListApps,
	"get_app_state":  translateObservation,
	"screenshot":     translateObservation,
	"click":          translateClick,
	"double_click":   translateClick,
	"hover":          translateHover,
	"drag":           translateDrag,
	"scroll":         translateScroll,
	"type_text":      translateTypeText,
	"keypress":       translateKeypress,

	"launch_app":     translateLaunch,
	"click_element":  translateClickElement,
	"set_value":      translateSetValue,
	"scroll_element": translateScrollElement,
	"perform_action": translatePerformAction,

	"list_folders":   translateListFolders,
	"list_directory": translateListDirectory,
	"read_file":      translateReadFile,
	"run_shell":      translateRunShell,
	"check_shell":    translateCheckShell,
	"kill_shell":     translateKillShell,

	"browser_observe": translateBrowser,
	"browser_control": translateBrowser,
}

func translate(j *job) error {
	translator, known := translators[j.Action]
	if !known {
		return action.Errorf(action.Invalid, "This computer does not know the action %q.", j.Action)
	}
	if len(canonical(j.Parameters)) > maxParametersSize {
		return action.Errorf(action.Invalid, "The parameters are larger than %d bytes.", maxParametersSize)
	}
	err := translator(j)
	if unknown, ok := errors.AsType[*action.UnknownFieldsError](err); ok {
		// The cloud matches these exact words, to send the command again without an optional parameter.
		return action.Errorf(action.Invalid, "Unexpected desktop parameters: %s.", strings.Join(unknown.Names, ", "))
	}
	return err
}

// plain sets up a job whose reply is made from its step's result alone.
func plain[P, R any](j *job, a action.Action[P, R], params P, render func(R) response) {
	j.do(a.With(params))
	j.render = func(report engine.Report, _ uploader) response { return render(a.Result(report.Steps[0])) }
}

func translateRequestStatus(j *job) error {
	var p struct {
		ID string `json:"request_id"`
	}
	err := action.Decode(j.Parameters, &p)
	j.do(action.RequestStatus.With(action.Request(p)))
	return err
}
