// Evetrace shows an eve session and the agents below it as a tree, live.
//
//	evetrace                                   play a recorded demo
//	evetrace -url URL -session ID [-once]      follow a session
//	evetrace -url URL [-session ID] -send TEXT send a message and show what came of it
//	evetrace -file F                           fold a saved stream; - is standard input
//	evetrace -archive F [-url URL]             show an archive, or resume and save it
//	evetrace -db F                             list the chats in a database
//	evetrace -db F -session ID                 show one of them offline
//
// On a terminal the tree can be explored: press ? for the keys. With -once or -send, or
// in a pipe, it is printed. -json prints the final state as one JSON object instead, and
// -html writes a page to share. With -url or -archive, -db keeps what is read. A bearer
// token comes from EVE_TOKEN. A failed turn is a failure of evetrace only with -send.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"

	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
)

type config struct {
	url, session, file, archive string
	db, owner, html             string
	send                        *string
	once, json                  bool

	storage storage.Storage // nil without -db
	token   string
	stdin   io.Reader
	stdout  io.Writer
	log     *slog.Logger

	terminal       *terminal
	display        display
	warnings       heldText
	printedChanges bool
	// turnErr is why the turn of -send failed. It is reported after the turn is shown.
	turnErr error
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the program outright
	code := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) (exitCode int) {
	cfg := config{token: os.Getenv("EVE_TOKEN"), stdin: stdin, stdout: stdout, terminal: terminalOf(stdout)}
	exitCode = 2
	err := cfg.parse(args)
	if err == nil {
		exitCode = 1
		cfg.chooseDisplay(stderr)
		err = cfg.run(ctx)
		fmt.Fprint(stderr, cfg.warnings.String())
	}
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	fmt.Fprintln(stderr, "evetrace:", oneLine(err.Error()))
	return exitCode
}

// oneLine keeps what a server wrote from steering the terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

func (cfg *config) parse(args []string) error {
	flags := flag.NewFlagSet("evetrace", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&cfg.url, "url", "", "the agent's base `URL`; a bearer token comes from EVE_TOKEN")
	flags.StringVar(&cfg.session, "session", "", "the `id` of the session to follow")
	flags.Func("send", "send this `text`, to a new session unless one is named", func(text string) error {
		cfg.send = &text
		return nil
	})
	flags.StringVar(&cfg.file, "file", "", "fold the stream saved in this `file`; - is standard input")
	flags.StringVar(&cfg.archive, "archive", "", "load this `file` if it exists; with -url, save back to it")
	flags.StringVar(&cfg.db, "db", "", "keep what is read in this SQLite `file`; alone, list its chats")
	flags.StringVar(&cfg.owner, "owner", store.LocalOwner, "the `owner` of the chats in -db")
	flags.BoolVar(&cfg.once, "once", false, "stop when the whole tree has caught up")
	flags.BoolVar(&cfg.json, "json", false, "print the final state as JSON instead of the tree")
	flags.StringVar(&cfg.html, "html", "", "write the trace to this `file` as a page to share, without sign-in links; implies -once")
	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintln(cfg.stdout, "evetrace shows an eve session and its agents as a tree. Without flags it plays a demo.")
		flags.SetOutput(cfg.stdout)
		flags.PrintDefaults()
	case err != nil:
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; to read a file, use -file", flags.Arg(0))
	case cfg.file != "" && (cfg.url+cfg.archive != "" || cfg.send != nil):
		return errors.New("-file cannot be combined with -url, -send or -archive")
	case cfg.file != "" && (cfg.session == "") != (cfg.db == ""):
		return errors.New("to keep a -file, give both -db and the -session that it is of")
	case cfg.url == "" && (cfg.send != nil || cfg.session != "" && cfg.archive+cfg.db == ""):
		return errors.New("-session and -send need -url")
	case cfg.html != "" && cfg.listsChats():
		return errors.New("-html needs the -session of a chat in -db")
	case cfg.html == "-":
		return errors.New("-html needs the name of a file")
	case sameFile(cfg.html, cfg.file) || sameFile(cfg.html, cfg.archive) || sameFile(cfg.html, cfg.db):
		return fmt.Errorf("-html would replace %s, which holds the session", cfg.html)
	}
	return err
}

func (cfg *config) listsChats() bool { return cfg.db != "" && cfg.url+cfg.session+cfg.archive == "" }

// sameFile also tells of files that have yet to be made.
func sameFile(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	absA, errA := filepath.Abs(a)
	absB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && absA == absB
}

func (cfg *config) run(ctx context.Context) error {
	if cfg.db == "" {
		return cfg.show(ctx)
	}
	db, err := cfg.openDB(ctx)
	if err != nil {
		return err
	}
	cfg.storage = db
	if cfg.listsChats() {
		return cmp.Or(cfg.list(ctx), db.Close())
	}
	return cmp.Or(cfg.show(ctx), db.Close())
}
