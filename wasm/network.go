//go:build js && wasm

package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"syscall/js"

	"github.com/agentic-workflow-viewer/awv/app/export/otlp"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// errCrossOrigin is the failure of a cross-origin request. Browsers do not reveal which of the two causes applies.
var errCrossOrigin = errors.New("its server cannot be reached, or does not let other sites use it (CORS)")

// sendRequest blocks until it has the response's status and its complete body as a Blob.
func sendRequest(ctx context.Context, rawURL string, options map[string]any) (status int, body js.Value, err error) {
	response, body, err := fetchResponse(ctx, rawURL, options)
	if err != nil {
		return 0, body, err
	}
	return response.Get("status").Int(), body, nil
}

// fetchResponse returns the fetch Response, and its complete body as a Blob.
func fetchResponse(ctx context.Context, rawURL string, options map[string]any) (response, body js.Value, err error) {
	abortController := js.Global().Get("AbortController").New()
	stopAbort := context.AfterFunc(ctx, func() { abortController.Call("abort") })
	defer stopAbort()
	options["signal"] = abortController.Get("signal")
	options["referrerPolicy"] = "same-origin"
	// Constructing the request separately distinguishes an invalid URL or header from a network failure.
	var fetchRequest js.Value
	if err := catchJSError(func() { fetchRequest = js.Global().Get("Request").New(rawURL, options) }); err != nil {
		return response, body, err
	}
	response, err = await(ctx, js.Global().Call("fetch", fetchRequest))
	if err != nil {
		origin := js.Global().Get("URL").New(fetchRequest.Get("url")).Get("origin").String()
		if ctx.Err() == nil && origin != js.Global().Get("origin").String() {
			err = errCrossOrigin
		}
		return response, body, err
	}
	body, err = await(ctx, response.Call("blob"))
	return response, body, err
}

func (h *host) Fetch(ctx context.Context, rawURL string) (source.File, error) {
	status, blob, err := sendRequest(ctx, rawURL, map[string]any{})
	if errors.Is(err, errCrossOrigin) {
		err = fmt.Errorf("%w. Use the file's raw address, or download it and drop it here", err)
	} else if err == nil && status/100 != 2 {
		err = fmt.Errorf("the server answered %d", status)
	}
	if err != nil {
		return source.File{}, fmt.Errorf("%s could not be fetched: %w", rawURL, err)
	}
	name := rawURL
	if parsedURL, err := url.Parse(rawURL); err == nil {
		name = path.Base(parsedURL.Path)
	}
	return h.newBlobFile(name, blob, js.Undefined(), getBlobSize(blob)), nil
}

func (*host) Post(ctx context.Context, rawURL string, header map[string]string, body []byte) (otlp.Response, error) {
	headers := map[string]any{}
	for name, value := range header {
		headers[name] = value
	}
	options := map[string]any{"method": "POST", "headers": headers, "body": copyToJS(body), "redirect": "error"}
	response, blob, err := fetchResponse(ctx, rawURL, options)
	if err != nil {
		return otlp.Response{}, fmt.Errorf("sending to %s failed: %w", rawURL, err)
	}
	result := otlp.Response{StatusCode: response.Get("status").Int()}
	// A cross-origin response has this header only if the endpoint exposes it.
	if retryAfter := response.Get("headers").Call("get", "Retry-After"); retryAfter.Truthy() {
		result.RetryAfter = retryAfter.String()
	}
	result.Body, err = readBlob(blob)
	return result, err
}
