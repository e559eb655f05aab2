package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/internal/program"
	"github.com/reparto/reparto/internal/terminal"
	"github.com/reparto/reparto/table"
)

func inspectCommand(p *program.Program) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect [FILE...]",
		Short: "Show how a file is read",
		Long: `Show how a file is read: each decision, and the flag that overrides it.

The forms of numbers and dates are those of the first rows. A job holds them
against the whole file.`,
		Example: `  reparto inspect poblacion.csv
  reparto inspect --encoding windows-1252 --skip 2 gastos.csv`,
		RunE: p.Action(func(ctx context.Context, args []string) error {
			out := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
			oneLine := strings.NewReplacer("\t", `\t`, "\n", `\n`)
			show := func(text string) string { return terminal.Harmless(oneLine.Replace(text)) }
			err := p.Inspect(ctx, p.Paths(args...), func(file input.Ref, layout table.Layout) bool {
				fmt.Fprintln(out, show(file.Name()))
				for _, d := range layout.Decisions {
					fmt.Fprintf(out, "  %s\t%s\t%s\n", show(d.What), show(d.Value), d.Flag)
				}
				return true
			})
			if flushed := out.Flush(); err == nil {
				err = flushed
			}
			return err
		}),
	}
	p.AddInputFlags(cmd)
	return cmd
}
