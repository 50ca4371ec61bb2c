package viewer

import (
	"bytes"
	"cmp"
	"embed"
	"net/http"
	"path"
	"time"

	"github.com/iceplan/iceplan/guest/module"
)

// site is js/viewer as `make viewer-assets` builds it. It lacks the module,
// which the program has already.
//
//go:embed site
var site embed.FS

// contentTypes do not come from the system, whose table may be wrong about scripts.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
	".wasm": "application/wasm",
}

func serveSite(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.URL.Path[1:], "index.html")
	content, err := site.ReadFile("site/" + name)
	if name == "iceplan.wasm" {
		content, err = module.Wasm, nil
	}
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}
