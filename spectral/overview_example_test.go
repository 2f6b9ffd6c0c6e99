package spectral_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/spectro/spectro/spectral"
)

// A minute of silence, streamed a second at a time, with a beep at 42 s.
func ExampleOverview() {
	ctx := context.Background()
	overview, err := spectral.NewOverview(nil, spectral.OverviewConfig{Rate: 16000, Columns: 12, Rows: 8})
	if err != nil {
		log.Fatal(err)
	}
	stream := overview.NewStream()
	for second := range 60 {
		chunk := make([]float32, 16000)
		for i := 0; second == 42 && i < 800; i++ {
			chunk[i] = float32(0.1 * math.Sin(2*math.Pi*2500*float64(i)/16000))
		}
		if err := stream.Push(ctx, chunk); err != nil {
			log.Fatal(err)
		}
	}
	var grid spectral.Grid
	if err := stream.Flush(ctx, &grid); err != nil {
		log.Fatal(err)
	}
	level := slices.Max(grid.Cells)
	cell := slices.Index(grid.Cells, level)
	column, row := cell/grid.Rows, cell%grid.Rows
	fmt.Printf("%.0f dBFS in column %d, from %g to %g Hz\n", level, column, grid.Edges[row], grid.Edges[row+1])
	// Output: -20 dBFS in column 8, from 2000 to 3000 Hz
}
