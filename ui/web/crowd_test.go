package web_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/web"
	"github.com/evestore/evestore/view"
)

const (
	crowdChats, crowdStreaming, viewersOfAChat = 1000, 100, 5
	wordInterval                               = time.Second / 30
	// The viewers come over rampTime. They are then measured for so long that each renews its stream.
	rampTime, crowdTime = 10 * time.Second, time.Minute

	agentVariable, databaseVariable = "CROWD_AGENT", "CROWD_DATABASE"
)

// BenchmarkCrowd measures the time from the agent's line to each viewer's socket. The web
// server has a process of its own, and the agent and the viewers share this one.
func BenchmarkCrowd(b *testing.B) {
	if agentURL := os.Getenv(agentVariable); agentURL != "" {
		serveCrowd(b, agentURL, os.Getenv(databaseVariable))
		return
	}
	for _, kept := range []struct{ name, database string }{{"memory", ""}, {"sqlite", filepath.Join(b.TempDir(), "chats.db")}} {
		b.Run(kept.name, func(b *testing.B) {
			for b.Loop() {
				lags := measureCrowd(b, kept.database)
				slices.Sort(lags)
				b.ReportMetric(float64(lags[len(lags)/2].Microseconds())/1000, "p50-ms")
				b.ReportMetric(float64(lags[len(lags)*99/100].Microseconds())/1000, "p99-ms")
				b.ReportMetric(float64(len(lags)), "samples")
			}
		})
	}
}

func serveCrowd(b *testing.B, agentURL, database string) {
	b.Helper()
	var opts store.PoolOptions
	if database != "" {
		opts.Store.Storage = Must(sqlite.Open(b.Context(), database))
	}
	caller := func(r *http.Request) (store.Caller, bool) { return store.Caller{ID: r.Header.Get("X-User")}, true }
	pool := store.NewPool(Must(client.New(agentURL, nil)), &opts)
	fmt.Println(httptest.NewServer(web.New(pool, caller, &web.Options{Logger: slog.New(slog.DiscardHandler)})).URL)
	_, _ = os.Stdin.Read(make([]byte, 1)) // until the other process has gone
	os.Exit(0)
}

type crowd struct {
	ctx   context.Context
	site  string
	http  http.Client
	begin time.Time

	mu   sync.Mutex
	lags []time.Duration
}

func measureCrowd(b *testing.B, database string) []time.Duration {
	b.Helper()
	agent := evetest.NewServer(nil)
	defer agent.Close()
	ctx, stop := context.WithTimeout(b.Context(), 5*time.Minute)
	defer stop()
	server := exec.CommandContext(ctx, os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkCrowd$")
	server.Env = append(os.Environ(), agentVariable+"="+agent.URL, databaseVariable+"="+database)
	Must(server.StdinPipe())
	out := bufio.NewReader(Must(server.StdoutPipe()))
	Check(server.Start())
	c := &crowd{ctx: ctx, http: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: crowdChats}}}
	for !strings.HasPrefix(c.site, "http") {
		c.site = strings.TrimSpace(Must(out.ReadString('\n')))
	}

	streams := make([]string, crowdChats)
	for chat := range streams {
		message := "hello"
		if chat%(crowdChats/crowdStreaming) == 0 {
			message = "stall"
		}
		streams[chat] = c.start(chat, message)
	}
	c.begin = time.Now().Add(rampTime + time.Second)
	var all sync.WaitGroup
	for chat, address := range streams {
		for range viewersOfAChat {
			all.Go(func() { c.view(chat, address) })
		}
		if chat%(crowdChats/crowdStreaming) == 0 {
			all.Go(func() { c.speak(agent.Session(sessionInAddress.FindString(address))) })
		}
		time.Sleep(rampTime / crowdChats)
	}
	time.Sleep(time.Until(c.begin.Add(crowdTime)))
	stop()
	all.Wait()
	_ = server.Wait() // the context has killed it
	b.ReportMetric((server.ProcessState.UserTime() + server.ProcessState.SystemTime()).Seconds(), "server-cpu-s")
	return c.lags
}

var sessionInAddress = regexp.MustCompile(`session_[a-z0-9]+`)

func (c *crowd) request(chat int, method, path, form string) (*http.Response, error) {
	r := Must(http.NewRequestWithContext(c.ctx, method, c.site+path, strings.NewReader(form)))
	r.Header.Set("X-User", fmt.Sprint("user", chat))
	r.Header.Set("X-Requested-With", "fetch")
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return c.http.Do(r)
}

// start returns the address of a new chat's stream.
func (c *crowd) start(chat int, message string) string {
	res, err := c.request(chat, http.MethodPost, "/chat/-/send", "text="+message)
	Check(err)
	defer res.Body.Close()
	var address struct{ Events string }
	Check(json.NewDecoder(res.Body).Decode(&address))
	return address.Events
}

// speak goes on with a reply that has stalled. Each word says when it was written.
func (c *crowd) speak(session *evetest.Session) {
	open := Fold(session.Lines()).View().ContentPreviews(view.PreviewFilter{})[0]
	pace := time.NewTicker(wordInterval)
	defer pace.Stop()
	for words := 1; c.ctx.Err() == nil; words++ {
		<-pace.C
		word := fmt.Sprintf(" at%dus", time.Now().UnixMicro())
		if words%20 == 0 {
			word += "\n\n"
		}
		session.CommitIn(event.Scope{RunID: open.RunID}, event.ContentDelta{PartID: open.PartID, Delta: word})
	}
}

// view does what the page's script does, and notes the lag of each new word.
func (c *crowd) view(chat int, address string) {
	var lags []time.Duration
	var cursor string
	latest := c.begin
	for c.ctx.Err() == nil {
		res, err := c.request(chat, http.MethodGet, withCursor(address, cursor), "")
		if err != nil {
			continue
		}
		frames := bufio.NewScanner(res.Body)
		frames.Buffer(nil, 1<<20)
		for frames.Scan() {
			if _, rest, found := bytes.Cut(frames.Bytes(), []byte(`"cursor":"`)); found {
				cursor = string(rest[:bytes.IndexByte(rest, '"')])
			}
			for _, written := range timesIn(frames.Bytes()) {
				if written.After(latest) {
					latest = written
					lags = append(lags, time.Since(written))
				}
			}
		}
		res.Body.Close()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lags = append(c.lags, lags...)
}

func withCursor(address, cursor string) string {
	u := Must(url.Parse(address))
	query := u.Query()
	query.Set("cursor", cursor)
	u.RawQuery = query.Encode()
	return u.String()
}

func timesIn(frame []byte) (times []time.Time) {
	const digits = 16
	for {
		end := bytes.Index(frame, []byte("us"))
		if end < 0 {
			return times
		}
		if micros, err := strconv.ParseInt(string(frame[max(end-digits, 0):end]), 10, 64); err == nil {
			times = append(times, time.UnixMicro(micros))
		}
		frame = frame[end+len("us"):]
	}
}
