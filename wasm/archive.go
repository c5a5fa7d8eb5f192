//go:build js && wasm

package main

import (
	"context"
	"errors"
	"syscall/js"
)

const objectStoreName = "files"

// archive implements [platform.Archive] on IndexedDB, because localStorage is limited to 5 MB.
type archive struct{ database js.Value }

// awaitEvent blocks until target, which is a request or a transaction, emits successEvent or fails.
func awaitEvent(target js.Value, successEvent string) error {
	executor := js.FuncOf(func(_ js.Value, args []js.Value) any {
		resolve := args[0]
		reject := args[1]
		target.Set("on"+successEvent, resolve)
		target.Set("onerror", reject)
		target.Set("onabort", reject)
		return nil
	})
	defer executor.Release()
	if _, err := await(context.Background(), js.Global().Get("Promise").New(executor)); err == nil {
		return nil
	}
	return errors.New("the browser's storage failed: " + newJSError(target.Get("error")).name)
}

func (a *archive) openDatabase() error {
	if a.database.Truthy() {
		return nil
	}
	var request js.Value
	if err := catchJSError(func() { request = js.Global().Get("indexedDB").Call("open", "awv", 1) }); err != nil {
		return err
	}
	createObjectStore := js.FuncOf(func(js.Value, []js.Value) any {
		return request.Get("result").Call("createObjectStore", objectStoreName)
	})
	defer createObjectStore.Release()
	request.Set("onupgradeneeded", createObjectStore)
	if err := awaitEvent(request, "success"); err != nil {
		return err
	}
	a.database = request.Get("result")
	return nil
}

// runTransaction calls method of the object store in a new transaction, and returns its result after the commit.
func (a *archive) runTransaction(mode, method string, args ...any) (js.Value, error) {
	if err := a.openDatabase(); err != nil {
		return js.Undefined(), err
	}
	var transaction, request js.Value
	err := catchJSError(func() {
		transaction = a.database.Call("transaction", objectStoreName, mode)
		request = transaction.Call("objectStore", objectStoreName).Call(method, args...)
	})
	if err == nil {
		err = awaitEvent(transaction, "complete")
	}
	if err != nil {
		return js.Undefined(), err
	}
	return request.Get("result"), nil
}

func (a *archive) ReadArchived(name string) ([]byte, error) {
	content, err := a.runTransaction("readonly", "get", name)
	if !content.Truthy() {
		return nil, err
	}
	return []byte(content.String()), nil
}

func (a *archive) WriteArchived(name string, content []byte) (err error) {
	if content == nil {
		_, err = a.runTransaction("readwrite", "delete", name)
	} else {
		_, err = a.runTransaction("readwrite", "put", string(content), name)
	}
	return err
}

func (a *archive) ListArchived() ([]string, error) {
	keys, err := a.runTransaction("readonly", "getAllKeys")
	if err != nil {
		return nil, err
	}
	names := make([]string, keys.Length())
	for i := range names {
		names[i] = keys.Index(i).String()
	}
	return names, nil
}
