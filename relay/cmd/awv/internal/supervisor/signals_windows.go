package supervisor

import "os"

// The console sends an interrupt to the child too. Receiving it here only keeps the parent waiting.
var forwardedSignals = []os.Signal{os.Interrupt}
