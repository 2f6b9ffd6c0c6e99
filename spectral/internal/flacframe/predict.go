package flacframe

// longestOrder is the most samples that a prediction uses.
const longestOrder = 32

// integrate turns x[order:], the differences of that order, into samples.
func integrate(x []int64, order int) {
	if order == 0 {
		return
	}
	// d[j] is the latest difference of order j.
	var d, row [4]int64
	copy(row[:], x[:order])
	for j := range order {
		d[j] = row[order-1-j]
		row = [4]int64{row[1] - row[0], row[2] - row[1], row[3] - row[2]}
	}
	d0, d1, d2, d3 := d[0], d[1], d[2], d[3]
	switch x = x[order:]; order {
	case 1:
		for i, e := range x {
			d0 += e
			x[i] = d0
		}
	case 2:
		for i, e := range x {
			d1 += e
			d0 += d1
			x[i] = d0
		}
	case 3:
		for i, e := range x {
			d2 += e
			d1 += d2
			d0 += d1
			x[i] = d0
		}
	default:
		for i, e := range x {
			d3 += e
			d2 += d3
			d1 += d2
			d0 += d1
			x[i] = d0
		}
	}
}

// predict adds to each error after the first order samples the weighted sum of the
// samples before it, shifted down. w[0] weighs the latest. The samples start at
// padded[longestOrder], so that an unrolled loop may reach back further than order.
//
// Only the latest sample is on the path from one sum to the next, so it stays in a register and is added last.
func predict(padded []int64, w *[longestOrder]int64, order int, shift uint) {
	first := longestOrder + order
	latest := padded[first-1]
	switch {
	case order <= 4:
		for x := padded[first-4:]; len(x) > 4; x = x[1:] {
			latest = x[4] + (w[3]*x[0]+w[2]*x[1]+w[1]*x[2]+w[0]*latest)>>(shift&63)
			x[4] = latest
		}
	case order <= 6:
		for x := padded[first-6:]; len(x) > 6; x = x[1:] {
			latest = x[6] + (w[5]*x[0]+w[4]*x[1]+w[3]*x[2]+w[2]*x[3]+w[1]*x[4]+w[0]*latest)>>(shift&63)
			x[6] = latest
		}
	case order <= 8:
		for x := padded[first-8:]; len(x) > 8; x = x[1:] {
			latest = x[8] + (w[7]*x[0]+w[6]*x[1]+w[5]*x[2]+w[4]*x[3]+w[3]*x[4]+w[2]*x[5]+w[1]*x[6]+w[0]*latest)>>(shift&63)
			x[8] = latest
		}
	case order <= 12:
		for x := padded[first-12:]; len(x) > 12; x = x[1:] {
			older := w[11]*x[0] + w[10]*x[1] + w[9]*x[2] + w[8]*x[3] + w[7]*x[4] + w[6]*x[5]
			latest = x[12] + (older+w[5]*x[6]+w[4]*x[7]+w[3]*x[8]+w[2]*x[9]+w[1]*x[10]+w[0]*latest)>>(shift&63)
			x[12] = latest
		}
	default:
		for i := first; i < len(padded); i++ {
			var sum int64
			for j := (order - 1) &^ 3; j >= 0; j -= 4 {
				x, v := (*[4]int64)(padded[i-j-4:]), (*[4]int64)(w[j:])
				sum += v[3]*x[0] + v[2]*x[1] + v[1]*x[2] + v[0]*x[3]
			}
			padded[i] += sum >> (shift & 63)
		}
	}
}
