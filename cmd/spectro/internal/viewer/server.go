// Package viewer serves the page of "spectro view", and the tiles, sound and
// spectra that it shows. It only reads.
package viewer

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/clock"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
)

//go:embed page
var embedded embed.FS

// Config says what a Server shows.
type Config struct {
	// Files names the recordings. Requests refer to them by index, never by name.
	Files []string
	// Open opens one of them.
	Open  func(name string) (*input.Input, error)
	Zone  clock.Zone
	Units analysis.Units
	// Flags holds, by command, what it needs to read the recordings as the viewer does.
	Flags map[string][]string
	// Run carries out a command line, without the program's name.
	Run func(ctx context.Context, args []string, stdout io.Writer) error
}

// A Server is the viewer of some recordings.
type Server struct {
	Config
	id       [sha256.Size]byte // of the list of files
	token    string
	ticket   atomic.Pointer[string] // leads to the page, once
	listener net.Listener

	mu        sync.Mutex
	described map[int]func() (*recording, error)

	shelf shelf
	cache tileCache
	// Tiles have the processors to themselves, so that a long export cannot hold them up.
	tileWork, otherWork *semaphore.Weighted
}

// Listen takes a port of the loopback interface. If port is 0, it prefers one
// that follows from the files, since a browser keeps unsaved labels by port.
func Listen(cfg Config, port int) (_ *Server, err error) {
	s := &Server{
		Config: cfg, token: rand.Text(), described: map[int]func() (*recording, error){},
		tileWork: semaphore.NewWeighted(int64(min(runtime.GOMAXPROCS(0), 8))), otherWork: semaphore.NewWeighted(4),
	}
	s.shelf.open = func(file int) (*input.Input, error) { return cfg.Open(cfg.Files[file]) }
	s.ticket.Store(new(rand.Text()))
	hash := sha256.New()
	for _, name := range cfg.Files {
		absolute, _ := filepath.Abs(name)
		hash.Write([]byte(absolute + "\x00"))
	}
	hash.Sum(s.id[:0])
	listen := func(port int) (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)) }
	if port == 0 {
		s.listener, _ = listen(20000 + int(binary.LittleEndian.Uint16(s.id[:]))%10000)
	}
	if s.listener == nil {
		s.listener, err = listen(port)
	}
	return s, err
}

// URL returns the address of the page. Whoever has it can hear the recordings.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" + s.token + "/" }

// Ticket returns an address that leads to the page only once. It is for a
// browser's command line, which other users of the machine can read.
func (s *Server) Ticket() string {
	return "http://" + s.listener.Addr().String() + "/" + *s.ticket.Load()
}

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	defer s.shelf.close()
	server := &http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 32 << 10}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// guard passes on only requests that carry the token and come from the page itself.
func (s *Server) guard(next http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	next = http.StripPrefix("/"+s.token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		first, _, below := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		origin, ticket := r.Header.Get("Origin"), s.ticket.Load()
		switch {
		case r.Host != "127.0.0.1:"+port && r.Host != "localhost:"+port:
			http.Error(w, "spectro answers only to 127.0.0.1:"+port+" and localhost:"+port, http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "spectro answers only its own page", http.StatusForbidden)
		case same(first, s.token) && below:
			next.ServeHTTP(w, r)
		case same(first, s.token), same(first, *ticket) && s.ticket.CompareAndSwap(ticket, new(rand.Text())):
			http.Redirect(w, r, "/"+s.token+"/", http.StatusSeeOther)
		default:
			http.Error(w, "This address has no valid token. Open the one that spectro view printed.", http.StatusForbidden)
		}
	})
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	page, _ := fs.Sub(embedded, "page")
	mux.Handle("GET /", http.FileServerFS(page))
	for name, answer := range map[string]func(*request) error{
		"files": s.files, "recording": s.recording, "colors": s.colors, "layer": s.layer, "tile": s.tile,
		"spectrum": s.spectrum, "sound": s.sound, "exports": s.exports, "save": s.save,
	} {
		mux.HandleFunc("GET /api/"+name, func(w http.ResponseWriter, r *http.Request) {
			q := &request{ctx: r.Context(), values: r.URL.Query(), w: w}
			w.Header().Set("Content-Type", "application/octet-stream")
			switch err := answer(q); {
			case err == nil:
			case q.begun:
				panic(http.ErrAbortHandler) // so that the page does not take a part for the whole
			case console.IsUsage(err):
				http.Error(w, err.Error(), http.StatusBadRequest)
			default:
				http.Error(w, console.Plainly(err).Error(), http.StatusUnprocessableEntity)
			}
		})
	}
	return mux
}

func (s *Server) files(q *request) error {
	return reply(q, struct {
		ID    string   `json:"id"`
		Files []string `json:"files"`
	}{hex.EncodeToString(s.id[:]), s.Files})
}

func reply[T any](q *request, v T) error {
	q.w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(q).Encode(v)
}
