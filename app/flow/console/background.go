package console

import "time"

// PostFunc runs callback on the goroutine that owns the console's state. Any goroutine may call it.
type PostFunc func(callback func())

// runInBackground runs task in a new goroutine and posts its result to onDone.
func runInBackground[T any](post PostFunc, task func() (T, error), onDone func(T, error)) {
	go func() {
		result, err := task()
		post(func() { onDone(result, err) })
	}()
}

func postAfterDelay(post PostFunc, delay time.Duration, callback func()) {
	time.AfterFunc(delay, func() { post(callback) })
}
