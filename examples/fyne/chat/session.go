package chat

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

// commandTimeout outlasts the 20 s for which the client retries a command.
const commandTimeout = time.Minute

// Config says which agent to talk to and where to keep the chat.
type Config struct {
	// URL is the agent's base URL. Without one, a demo agent runs in the process.
	URL string
	// Token is the bearer token for URL, if it needs one.
	Token string
	// ArchiveDir holds the last chat with each agent.
	ArchiveDir string
}

// A Session is the chat with one agent, without its window. Its commands return at
// once, so that Fyne's goroutine never waits for the network or the disk.
type Session struct {
	store     *store.Store
	archive   *archive
	demo      *demo // nil with a real agent
	agentName string
	// problems holds a failure until the window takes it.
	problems chan error

	ctx      context.Context
	cancel   context.CancelFunc
	commands sync.WaitGroup
}

// Open restores the last chat with the agent, or starts an empty one. It makes no
// request.
func Open(cfg Config) (*Session, error) {
	s := &Session{archive: newArchive(cfg.ArchiveDir, cfg.URL), problems: make(chan error, 1)}
	c, err := s.connect(cfg)
	if err != nil {
		return nil, err
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.store, err = s.archive.restore(c, &store.Options{
		FollowAgents: observe.All,
		OnFinish:     func(*store.Snapshot) { s.report(s.archive.save(s.store)) },
	})
	s.report(err)
	if s.demo != nil {
		s.report(s.demo.remember(s.store.Snapshot()))
	}
	return s, nil
}

func (s *Session) connect(cfg Config) (*client.Client, error) {
	if cfg.URL == "" {
		s.demo, s.agentName = startDemo(), "Demo agent"
		return s.demo.client()
	}
	address, err := url.Parse(cfg.URL)
	if err != nil {
		return nil, err
	}
	s.agentName = address.Host + address.Path // the rest may hold credentials
	return client.New(cfg.URL, &client.Options{Auth: client.Bearer(cfg.Token)})
}

// Close saves the chat and stops reading. A real agent goes on with its work.
func (s *Session) Close() error {
	s.cancel()
	s.commands.Wait()
	if s.demo != nil {
		defer s.demo.server.Close()
	}
	s.store.Close()
	return s.archive.close(s.store)
}

func (s *Session) send(text string) {
	s.deliver("send", func(ctx context.Context) (*client.Delivery, error) { return s.store.Send(ctx, client.Text(text)) })
}

func (s *Session) answer(a event.Answer) {
	s.deliver("answer", func(ctx context.Context) (*client.Delivery, error) { return s.store.Respond(ctx, a) })
}

func (s *Session) stop() { s.deliver("stop", s.store.Cancel) }

func (s *Session) reconnect() { s.run("reconnect", s.store.Resume) }

func (s *Session) newChat() {
	s.store.NewSession()
	s.run("forget the last chat", func(context.Context) error { return s.archive.replace(s.store) })
}

// deliver has no use for the delivery, since snapshots show how it goes.
func (s *Session) deliver(verb string, command func(context.Context) (*client.Delivery, error)) {
	s.run(verb, func(ctx context.Context) error {
		_, err := command(ctx)
		return err
	})
}

func (s *Session) run(verb string, command func(context.Context) error) {
	s.commands.Go(func() {
		ctx, cancel := context.WithTimeout(s.ctx, commandTimeout)
		defer cancel()
		// Neither a new chat nor a second click on an answer is a failure.
		if err := command(ctx); err != nil && !errors.Is(err, store.ErrReplaced) && !errors.Is(err, store.ErrNotOpen) {
			s.report(fmt.Errorf("could not %s: %w", verb, err))
		}
	})
}

// report drops a failure that comes while another waits: the banner holds one.
func (s *Session) report(err error) {
	if err == nil {
		return
	}
	select {
	case s.problems <- err:
	default:
	}
}
