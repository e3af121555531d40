package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kgo-assignor/assignor/examples/sandbox"
)

const usage = `Whatif shows what each strategy would do to a consumer group. It changes nothing on the cluster.

  whatif                                        a demo group on an embedded broker
  whatif -brokers kafka:9092 -group billing -add 2 -racks
  whatif -file billing.json -remove pod-3 -grow orders=48 -json

Name a member by its instance id, its id, or its id up to any dash, such as its client id.
A change may be repeated or take a list, as in -weight pod-1=2,pod-2=3. Changes apply in order.
`

type flags struct {
	file, group string
	timeout     time.Duration
	connection  connection
	changes     changes
	options     options
	plan        sandbox.Strategy
	save        string
	json        bool
}

// A flagSection is a heading of the help, and the flags under it.
type flagSection struct {
	title  string
	define func(*flag.FlagSet)
}

// parse returns flag.ErrHelp once it has written the help.
func (f *flags) parse(args []string, help io.Writer) error {
	sections := []flagSection{
		{"What to read", f.defineSource},
		{"Changes", f.changes.define},
		{"Options of the balancers", f.options.define},
		{"Output", f.defineOutput},
		{"TLS and SASL", f.connection.define},
	}
	set := flag.NewFlagSet("whatif", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	for _, section := range sections {
		section.define(set)
	}
	switch err := set.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		writeHelp(help, sections)
		return err
	case err != nil:
		return fmt.Errorf("%w; -h lists the flags", err)
	case set.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; a scenario file goes after -file, and -h lists the flags", set.Arg(0))
	}
	return f.check(set)
}

func (f *flags) defineSource(set *flag.FlagSet) {
	set.StringVar(&f.file, "file", "", "read the scenario in this `file`")
	set.StringVar(&f.connection.brokers, "brokers", "", "read a live group from this cluster, as `host:port,...`")
	set.StringVar(&f.group, "group", "", "the live group's `name`")
	set.DurationVar(&f.timeout, "timeout", 30*time.Second, "give up on the cluster after this long")
}

func (f *flags) defineOutput(set *flag.FlagSet) {
	set.BoolVar(&f.json, "json", false, "print JSON, with every strategy's whole plan")
	set.StringVar(&f.save, "save", "", "write the scenario, changes included, to this `file`")
	set.Func("plan", "also print who would get what under this `strategy`", func(name string) (err error) {
		f.plan, err = sandbox.ParseStrategy(name, sandbox.Strategies()...)
		return err
	})
}

func (f *flags) check(set *flag.FlagSet) error {
	// An unset shell variable must not turn a real question into the demo.
	var empty []string
	set.Visit(func(given *flag.Flag) {
		if value, ok := given.Value.(flag.Getter); ok && value.Get() == "" {
			empty = append(empty, given.Name)
		}
	})
	switch live := f.connection.brokers != ""; {
	case len(empty) > 0:
		return fmt.Errorf("-%s is empty", empty[0])
	case f.file != "" && (live || f.group != ""):
		return errors.New("give either -file, or -brokers and -group")
	case !live && f.group != "":
		return errors.New("-group needs -brokers")
	case !live && f.connection != connection{}:
		return errors.New("the TLS and SASL flags need -brokers")
	case f.timeout <= 0:
		return errors.New("-timeout must be above 0")
	}
	return nil
}

func writeHelp(out io.Writer, sections []flagSection) {
	fmt.Fprint(out, usage)
	for _, section := range sections {
		fmt.Fprintf(out, "\n%s:\n", section.title)
		set := flag.NewFlagSet("", flag.ContinueOnError)
		section.define(set)
		set.VisitAll(func(f *flag.Flag) {
			value, text := flag.UnquoteUsage(f)
			if f.DefValue != "" && f.DefValue != "false" {
				text += " (default " + f.DefValue + ")"
			}
			fmt.Fprintf(out, "  -%-24s%s\n", f.Name+" "+value, text)
		})
	}
}

// splitList splits a flag's value at its commas.
func splitList(value string) ([]string, error) {
	items := strings.Split(value, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	if slices.Contains(items, "") {
		return nil, errors.New("an item is empty")
	}
	return items, nil
}
