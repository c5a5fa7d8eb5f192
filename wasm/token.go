//go:build js && wasm

package main

import "syscall/js"

// tokenKey is in localStorage, which all tabs of one origin share. Other local ports would receive a cookie.
const tokenKey = storagePrefix + "token"

// readStoredToken returns the token of an earlier visit, or "". Earlier versions stored it in sessionStorage.
func readStoredToken() string {
	for _, storageName := range []string{"localStorage", "sessionStorage"} {
		if token := js.Global().Get(storageName).Call("getItem", tokenKey); token.Truthy() {
			return token.String()
		}
	}
	return ""
}

// storeToken saves token for later visits. If the storage is unavailable, they need the printed URL.
func storeToken(token string) {
	js.Global().Get("sessionStorage").Call("removeItem", tokenKey)
	_ = catchJSError(func() { js.Global().Get("localStorage").Call("setItem", tokenKey, token) })
}

// removeStoredToken removes the stored token if it equals token. Another tab may have stored a newer one.
func removeStoredToken(token string) {
	if readStoredToken() == token {
		js.Global().Get("localStorage").Call("removeItem", tokenKey)
		js.Global().Get("sessionStorage").Call("removeItem", tokenKey)
	}
}
