package cli

// refuseSuspension does nothing: a Windows console cannot suspend its program.
func refuseSuspension() {}
