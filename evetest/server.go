package evetest

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/evestore/evestore/internal/pace"
)

// Options configures a [Server]. The zero value is ready to use.
type Options struct {
	// Agent answers messages. The default is [Demo].
	Agent Agent
	// Pace is the pause after each word that an agent streams.
	Pace time.Duration
	// Authorize names a request's user, or refuses it with status 401. An empty
	// name is an anonymous caller. The default admits everyone as "alice".
	Authorize func(*http.Request) (user string, ok bool)
	// Fault is asked what goes wrong with each request. sessionID is that of the
	// session that the request is for, which may be a child.
	Fault func(r *http.Request, sessionID string) Fault
	// Latency delays every response.
	Latency time.Duration
	// Heartbeat and Lease default to eve's 10 s and 60 s.
	Heartbeat, Lease time.Duration
	// InMemory opens no socket. Only [Server.HTTPClient] can then reach the server.
	InMemory bool
	// HTTP2 puts all the requests of [Server.HTTPClient] on one connection, as a CDN
	// in front of eve would.
	HTTP2 bool
	// Development answers the read of an unknown session with 503, as eve dev does.
	Development bool
}

// A Server is an eve server on loopback, or in memory.
type Server struct {
	// URL is the base URL for a client.
	URL string

	opts    Options
	ctx     context.Context
	cancel  context.CancelFunc
	http    http.Server
	client  *http.Client
	routes  *http.ServeMux
	wires   *wires
	running sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*Session
	stats    Stats

	engine engine
}

// Stats counts what a server has been asked.
type Stats struct {
	Requests int
	// OpenStreams counts responses of the stream routes that are in progress.
	// LiveStreams counts those of them that are not bounded.
	OpenStreams, LiveStreams int
	// PeakStreams and PeakLiveStreams are the most that there have been at once.
	PeakStreams, PeakLiveStreams int
	Faults                       int
}

// NewServer starts a server, which the caller closes. It panics if it cannot listen.
func NewServer(opts *Options) *Server {
	s := &Server{opts: *cmp.Or(opts, &Options{}), sessions: map[string]*Session{}, routes: http.NewServeMux()}
	s.opts.Heartbeat, s.opts.Lease = cmp.Or(s.opts.Heartbeat, 10*time.Second), cmp.Or(s.opts.Lease, time.Minute)
	if s.opts.Agent == nil {
		s.opts.Agent = Demo
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.engine.server = s
	s.addRoutes()

	transport := &http.Transport{MaxIdleConnsPerHost: 256}
	var listener net.Listener
	if s.opts.InMemory {
		pipes := newPipeListener()
		listener, transport.DialContext = pipes, pipes.dial
	} else {
		var err error
		if listener, err = new(net.ListenConfig).Listen(s.ctx, "tcp", "127.0.0.1:0"); err != nil {
			panic("evetest: " + err.Error())
		}
	}
	if s.opts.HTTP2 {
		transport.Protocols = new(http.Protocols)
		transport.Protocols.SetUnencryptedHTTP2(true)
		s.http.Protocols = new(*transport.Protocols)
		s.http.Protocols.SetHTTP1(true)
	}
	s.wires = &wires{Listener: listener}
	s.URL, s.client = "http://"+listener.Addr().String(), &http.Client{Transport: transport}
	s.http.Handler, s.http.BaseContext = s, func(net.Listener) context.Context { return s.ctx }
	s.running.Go(func() { _ = s.http.Serve(s.wires) }) // it ends with Close
	return s
}

// HTTPClient returns a client whose connections end with the server.
func (s *Server) HTTPClient() *http.Client { return s.client }

// Close stops the server, its agents and its recordings, and waits for them.
func (s *Server) Close() {
	s.engine.mu.Lock()
	s.cancel()
	s.engine.mu.Unlock()
	_ = s.http.Close() // nothing can be done about a listener that will not close
	s.client.CloseIdleConnections()
	s.running.Wait()
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stats
}

func (s *Server) count(change func(*Stats)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.stats)
	s.stats.PeakStreams = max(s.stats.PeakStreams, s.stats.OpenStreams)
	s.stats.PeakLiveStreams = max(s.stats.PeakLiveStreams, s.stats.LiveStreams)
}

// ServeHTTP serves eve's routes, so that they can be mounted beside others.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.count(func(n *Stats) { n.Requests++ })
	if pace.Sleep(r.Context(), s.opts.Latency) == nil {
		s.routes.ServeHTTP(w, r)
	}
}

func (s *Server) addRoutes() {
	s.routes.HandleFunc("GET /eve/v1/health", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, reply{OK: true, Status: "ready", WorkflowID: "evetest"})
	})
	s.routes.HandleFunc("GET /eve/v1/sign-in/{id}", s.completeSignIn)
	for pattern, handle := range map[string]func(*exchange){
		"GET /eve/v1/info":                            (*exchange).info,
		"GET /eve/v1/session/{id}/stream":             (*exchange).streamSession,
		"GET /eve/v1/session/{id}/descendants/stream": (*exchange).streamDescendant,
		"POST /eve/v1/session":                        (*exchange).command,
		"POST /eve/v1/session/{id}":                   (*exchange).command,
		"POST /eve/v1/session/{id}/{control}":         (*exchange).command,
	} {
		s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			x, ok := &exchange{server: s, w: w, r: r, user: "alice"}, true
			if s.opts.Authorize != nil {
				x.user, ok = s.opts.Authorize(r)
			}
			if !ok {
				w.Header().Set("WWW-Authenticate", "Bearer")
				x.refuse(http.StatusUnauthorized, "unauthorized", "Authentication is required.")
				return
			}
			handle(x)
		})
	}
}

// An exchange is one admitted request.
type exchange struct {
	server *Server
	w      http.ResponseWriter
	r      *http.Request
	user   string
}

type reply struct {
	OK         bool   `json:"ok"`
	Code       string `json:"code,omitzero"`
	Error      string `json:"error,omitzero"`
	Status     string `json:"status,omitzero"`
	WorkflowID string `json:"workflowId,omitzero"`
	SessionID  string `json:"sessionId,omitzero"`
	DeliveryID string `json:"deliveryId,omitzero"`
}

func answer(w http.ResponseWriter, status int, body reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func (x *exchange) refuse(status int, code, message string) {
	answer(x.w, status, reply{Code: code, Error: message})
}

func (x *exchange) info() {
	x.refuse(http.StatusForbidden, "info_forbidden", "Only operators may inspect the agent.")
}
