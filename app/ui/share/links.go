package share

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// paramURL is the route parameter that holds the URL of a log to open.
const paramURL = "url"

var errInvalidURL = errors.New("#url= takes the http or https address of a log, an archive or an .awv file")

// installLinks opens the runs that a route embeds or refers to.
func installLinks(workspace *viewer.Workspace, host platform.Host) {
	workspace.OnNavigate(func(route url.Values) {
		needsLoad := func(param string) bool {
			value := route.Get(param)
			isLoaded := value == workspace.SourceParam(param) && len(workspace.Runs()) > 0 && workspace.LoadErrors() == nil
			return value != "" && !isLoaded
		}
		switch {
		case needsLoad(export.LinkKey):
			openEmbeddedRun(workspace, route.Get(export.LinkKey))
		case needsLoad(paramURL):
			openURL(workspace, host, route.Get(paramURL))
		case route.Has(paramURL) && !route.Has("screen"):
			// A gallery card links to the run that is already open.
			workspace.ShowScreen(viewer.ScreenRun)
		}
	})
}

func openEmbeddedRun(workspace *viewer.Workspace, encodedRun string) {
	workspace.Open(url.Values{export.LinkKey: {encodedRun}}, func(context.Context) ([]source.File, error) {
		return []source.File{source.FromBytes("The link", export.DecodeLink(encodedRun))}, nil
	})
}

func openURL(workspace *viewer.Workspace, host platform.Host, rawURL string) {
	workspace.Open(url.Values{paramURL: {rawURL}}, func(ctx context.Context) ([]source.File, error) {
		parsedURL, err := url.Parse(rawURL)
		if err != nil || !slices.Contains([]string{"", "http", "https"}, parsedURL.Scheme) {
			return nil, errInvalidURL
		}
		file, err := host.Fetch(ctx, rawURL)
		return []source.File{file}, err
	})
}
