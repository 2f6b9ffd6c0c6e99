package iir

import (
	"errors"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/mat"
)

// A prototype is an analogue low pass whose cut-off is 1 radian a second.
type prototype struct {
	zeros, poles []complex128
	gain         float64 // at 0 Hz
}

func newPrototype(cfg Config) (prototype, error) {
	n, p := cfg.Order, prototype{gain: 1}
	pass, stop := math.Sqrt(math.Expm1(cfg.Ripple*math.Ln10/10)), math.Sqrt(math.Expm1(cfg.Attenuation*math.Ln10/10))
	if n%2 == 0 && (cfg.Family == Chebyshev1 || cfg.Family == Elliptic) {
		p.gain = 1 / math.Hypot(1, pass) // the ripple starts at a trough
	}
	// Roots come at the odd multiples u of 1/n, up to the real pole at 1.
	var pole, zero func(u float64) complex128
	onEllipse := func(u, width, height float64) complex128 {
		sin, cos := math.Sincos(u * math.Pi / 2)
		return complex(-width*sin, height*cos)
	}
	switch cfg.Family {
	case Butterworth:
		pole = func(u float64) complex128 { return onEllipse(u, 1, 1) }
	case Chebyshev1:
		v := math.Asinh(1/pass) / float64(n)
		pole = func(u float64) complex128 { return onEllipse(u, math.Sinh(v), math.Cosh(v)) }
	case Chebyshev2:
		v := math.Asinh(stop) / float64(n)
		pole = func(u float64) complex128 { return 1 / onEllipse(u, math.Sinh(v), math.Cosh(v)) }
		zero = func(u float64) complex128 { return 1 / onEllipse(u, 0, 1) }
	case Elliptic:
		ripples := modulus{pass / stop, math.Sqrt(1 - pass*pass/(stop*stop))}
		edges, v := ripples.degree(n), ripples.inverseSN(1/pass)/float64(n)
		pole = func(u float64) complex128 { return 1i * edges.cd(complex(u, -v)) }
		zero = func(u float64) complex128 { return complex(0, 1/(edges.k*real(edges.cd(complex(u, 0))))) }
	case Bessel:
		var err error
		p.poles, err = besselPoles(n)
		return p, err
	}
	for i := 1; i < n; i += 2 {
		u := float64(i) / float64(n)
		if p.poles = append(p.poles, pole(u), cmplx.Conj(pole(u))); zero != nil {
			p.zeros = append(p.zeros, zero(u), cmplx.Conj(zero(u)))
		}
	}
	if n%2 == 1 {
		p.poles = append(p.poles, complex(real(pole(1)), 0))
	}
	return p, nil
}

// besselPoles returns the roots of the reverse Bessel polynomial, scaled so that
// their product is 1. At high orders each is inexact, but as eigenvalues they
// are together the roots of a polynomial that is right to within rounding.
func besselPoles(n int) ([]complex128, error) {
	coefficients := make([]float64, n+1) // (2n−k)! / (2^(n−k)·k!·(n−k)!)
	coefficients[n] = 1
	for k := n; k > 0; k-- {
		coefficients[k-1] = coefficients[k] * float64((2*n-k+1)*k) / float64(2*(n-k+1))
	}
	scale, companion := math.Pow(coefficients[0], 1/float64(n)), mat.NewDense(n, n, nil)
	for k := range n {
		if companion.Set(0, n-1-k, -coefficients[k]*math.Pow(scale, float64(k-n))); k > 0 {
			companion.Set(k, k-1, 1)
		}
	}
	var eigen mat.Eigen
	if !eigen.Factorize(companion, mat.EigenNone) {
		return nil, errors.New("iir: the Bessel filter's poles were not found")
	}
	return eigen.Values(nil), nil
}

// A modulus of the Jacobi elliptic functions has its complement √(1−k²) beside
// it, since either may be too near 1 to give the other. Arguments are in quarter periods.
type modulus struct{ k, complement float64 }

// landen returns the descending moduli, after which the functions are circular.
func (m modulus) landen() (moduli []float64) {
	for m.k > 1e-17 && len(moduli) < 32 {
		root := m.k / (1 + m.complement)
		m = modulus{root * root, 2 * math.Sqrt(m.complement) / (1 + m.complement)}
		moduli = append(moduli, m.k)
	}
	return moduli
}

func (m modulus) quarterPeriod() float64 {
	period := math.Pi / 2
	for _, k := range m.landen() {
		period *= 1 + k
	}
	return period
}

func (m modulus) cd(u complex128) complex128 {
	w, moduli := cmplx.Cos(u*math.Pi/2), m.landen()
	for i := len(moduli) - 1; i >= 0; i-- {
		k := complex(moduli[i], 0)
		w = (1 + k) * w / (1 + k*w*w)
	}
	return w
}

// inverseSN returns v such that sn(i·v) is i·y.
func (m modulus) inverseSN(y float64) float64 {
	before := m.k
	for _, k := range m.landen() {
		y, before = 2*y/(1+k)/(1+math.Hypot(1, before*y)), k
	}
	return math.Asinh(y) * 2 / math.Pi
}

// degree returns the modulus whose nome is the nth root of m's. If m is the
// ratio of a filter's ripples, that is the ratio of its band edges.
func (m modulus) degree(n int) modulus {
	q := math.Exp(-math.Pi * modulus{m.complement, m.k}.quarterPeriod() / m.quarterPeriod() / float64(n))
	result := modulus{4 * math.Sqrt(q), 1}
	for odd := q; odd > 1e-18; odd *= q * q {
		result.k *= math.Pow((1+odd*q)/(1+odd), 4)
		result.complement *= math.Pow((1-odd)/(1+odd), 4)
	}
	return result
}
