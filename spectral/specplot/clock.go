package specplot

import (
	"fmt"
	"math"
	"strings"
	"time"

	"gonum.org/v1/plot"
)

// clockAxis labels the times from start to end seconds after origin as the clocks
// of its zone showed them. The axis itself is elapsed time, so where clocks
// change, an hour's label is left out or comes twice.
func clockAxis(origin time.Time, start, end, count float64) axis {
	const day, longest = 86400, 9e9 // seconds in a time.Duration
	if max(-start, end) > longest {
		return timeAxis(start, end, count)
	}
	at := func(t float64) time.Time { return origin.Add(time.Duration(math.Round(t * 1e9))) }
	s := clockStep((end - start) / max(count, 2))
	a := axis{title: clockTitle(at(start), at(end-(end-start)*1e-9)), min: start, max: end, scale: plot.LinearScale{}}
	if s.size > day {
		a.ticks = dateTicks(origin, at(start), at(end), (end-start)/max(count, 2)/day)
		return a
	}
	layout := "15:04"
	if s.size < 60 {
		layout = strings.TrimSuffix("15:04:05."+strings.Repeat("0", min(decimals(s.size), 9)), ".")
	}
	for from := start; from <= end; {
		// Within one offset from UTC, round times are evenly spaced from midnight.
		first, to := at(from), end
		_, change := first.ZoneBounds()
		if !change.IsZero() {
			to = min(end, change.Sub(origin).Seconds())
		}
		h, m, sec := first.Clock()
		midnight := from - float64(3600*h+60*m+sec) - float64(first.Nanosecond())/1e9
		for _, t := range s.ticks(from-midnight, to-midnight, func(sinceMidnight float64) string {
			t := at(midnight + sinceMidnight).Round(time.Microsecond)
			if math.Mod(sinceMidnight, day) == 0 && s.size >= 60 {
				return t.Format("2 Jan")
			}
			return t.Format(layout)
		}) {
			if t.Value += midnight; to == end || t.Value < to-1e-3 {
				a.ticks = append(a.ticks, t)
			}
		}
		if from = max(to, from+1e-6); to == end {
			break
		}
	}
	return a
}

// dateTicks marks midnights, and labels them at least that many days apart: on days of the month, months or years.
func dateTicks(origin, first, last time.Time, days float64) (ticks []plot.Tick) {
	months := int(decimalStep(max(days/365, 1)).size) * 12
	for _, m := range []int{12, 6, 3, 2, 1} {
		if float64(m)*31 >= days {
			months = m
		}
	}
	for n := 0; ; n++ {
		t := time.Date(first.Year(), first.Month(), first.Day()+n, 0, 0, 0, 0, first.Location())
		tick, every := plot.Tick{Value: t.Sub(origin).Seconds()}, int(decimalStep(days).size)
		switch year, month, date := t.Date(); {
		case t.After(last):
			return ticks
		case t.Before(first) || days > 10 && date != 1 || months > 12 && month != time.January:
			continue
		case days <= 10:
			// A month's last label keeps its distance from the next month's first.
			if (date-1)%every == 0 && t.AddDate(0, 0, every*3/4).Month() == month {
				tick.Label = t.Format("2 Jan")
			}
		case (12*year+int(month)-1)%months == 0:
			tick.Label = t.Format("Jan 2006")
		}
		ticks = append(ticks, tick)
	}
}

// clockTitle names the dates and the zone.
func clockTitle(first, last time.Time) string {
	const date = "2 Jan 2006"
	dates, zone := first.Format(date), first.Location().String()
	if last.Format(date) != dates {
		dates += " to " + last.Format(date)
	}
	if zone == "" || zone == "Local" {
		zone = strings.TrimSuffix(first.Format("UTC-07:00"), "+00:00")
	}
	return fmt.Sprintf("Time (%s, %s)", dates, zone)
}
