// Package decimal provides exact decimal numbers, so that 0.1 + 0.2 is 0.3 and
// a sum does not depend on the order of its terms.
//
// Nothing overflows. Only [Decimal.Round], [Decimal.Quo] and [Decimal.Sqrt]
// round, and they round halves away from zero.
package decimal

import (
	"cmp"
	"math"
	"math/big"
)

// A Decimal is an exact, immutable number. The zero value is 0.
//
// It takes two words, and allocates only when its digits do not fit an int64
// or more than 18 of them follow the point. One number has many forms, such as
// 1.5 and 1.50, so == does not compile: use Cmp or Equal.
type Decimal struct {
	_    [0]func()
	coef int64
	form *form
}

// A form holds the scale: the value is the coefficient over ten to the scale.
// Small Decimals of one scale share a form, so that one comparison of pointers
// admits them to the fast paths.
type form struct {
	scale int
	big   *big.Int // the coefficient, if the Decimal is not small; never modified
}

const (
	maxSmallScale = 18
	// bigCoef is the coef of every big Decimal. Added to itself it overflows,
	// which keeps two copies of one big number off Add's fast path.
	bigCoef = math.MinInt64
)

// smallForms is indexed by scale. Scale 0 is nil, as in the zero Decimal.
var smallForms = func() (forms [maxSmallScale + 1]*form) {
	for scale := 1; scale < len(forms); scale++ {
		forms[scale], smallFormData[scale].scale = &smallFormData[scale], scale
	}
	return forms
}()

// smallFormData is outside the heap, where the garbage collector passes quickly over pointers.
var smallFormData [maxSmallScale + 1]form

var pow10 = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// New returns coef with its last scale digits after the point: New(125, 2) is
// 1.25, and New(125, -2) is 12500.
func New(coef int64, scale int) Decimal {
	if uint(scale) > maxSmallScale {
		return newScaled(coef, scale)
	}
	return Decimal{coef: coef, form: smallForms[scale]}
}

func newScaled(coef int64, scale int) Decimal {
	if whole, ok := scaleUp(coef, -scale); ok {
		return FromInt(whole)
	}
	return fromBig(big.NewInt(coef), scale)
}

// FromInt returns n as a Decimal.
func FromInt(n int64) Decimal { return Decimal{coef: n} }

// fromBig takes ownership of coef.
func fromBig(coef *big.Int, scale int) Decimal {
	switch {
	case coef.Sign() == 0:
		return Decimal{}
	case scale < 0:
		coef, scale = coef.Mul(coef, bigPow10(-scale)), 0
	}
	if coef.IsInt64() && scale <= maxSmallScale {
		return Decimal{coef: coef.Int64(), form: smallForms[scale]}
	}
	return Decimal{coef: bigCoef, form: &form{scale, coef}}
}

// Parts returns arguments from which New makes d, with a scale from 0 to 18.
// It reports false if d is held as a big number.
func (d Decimal) Parts() (coef int64, scale int, ok bool) {
	if d.form == nil {
		return d.coef, 0, true
	}
	return d.coef, d.form.scale, d.form.big == nil
}

// bigParts returns a coefficient that must not be modified.
func (d Decimal) bigParts() (coef *big.Int, scale int) {
	small, scale, ok := d.Parts()
	if ok {
		return big.NewInt(small), scale
	}
	return d.form.big, scale
}

// Sign returns -1, 0 or +1.
func (d Decimal) Sign() int {
	if _, _, ok := d.Parts(); !ok {
		return d.form.big.Sign()
	}
	return cmp.Compare(d.coef, 0)
}

// Cmp returns -1, 0 or +1 as d is less than, equal to or greater than e.
func (d Decimal) Cmp(e Decimal) int {
	if d.form != e.form {
		return d.cmpAligned(e)
	}
	return btoi(d.coef > e.coef) - btoi(d.coef < e.coef)
}

func (d Decimal) cmpAligned(e Decimal) int {
	if a, b, _, ok := align(d, e); ok {
		return btoi(a > b) - btoi(a < b)
	}
	a, b, _ := alignBig(d, e)
	return a.Cmp(b)
}

// Equal reports whether d and e are the same number.
func (d Decimal) Equal(e Decimal) bool { return d.Cmp(e) == 0 }

// Int64 returns d, and whether it is a whole number that fits.
func (d Decimal) Int64() (int64, bool) {
	if d.form == nil {
		return d.coef, true
	}
	return d.scaledInt64()
}

func (d Decimal) scaledInt64() (int64, bool) {
	if whole := d.Round(0); whole.form == nil && whole.Equal(d) {
		return whole.coef, true
	}
	return 0, false
}

// align returns the coefficients of d and e at their larger scale, if they fit.
func align(d, e Decimal) (a, b int64, scale int, ok bool) {
	a, aScale, aSmall := d.Parts()
	b, bScale, bSmall := e.Parts()
	scale = max(aScale, bScale)
	a, aFits := scaleUp(a, scale-aScale)
	b, bFits := scaleUp(b, scale-bScale)
	return a, b, scale, aSmall && bSmall && aFits && bFits
}

// alignBig returns coefficients that must not be modified.
func alignBig(d, e Decimal) (a, b *big.Int, scale int) {
	a, aScale := d.bigParts()
	b, bScale := e.bigParts()
	scale = max(aScale, bScale)
	return scaleUpBig(a, scale-aScale), scaleUpBig(b, scale-bScale), scale
}

// scaleLimit[n] is the largest coefficient that has room for n more digits.
var scaleLimit = func() (limits [maxSmallScale + 1]uint64) {
	for n := range limits {
		limits[n] = math.MaxInt64 / pow10[n]
	}
	return limits
}()

func scaleUp(coef int64, digits int) (int64, bool) {
	if uint(digits) > maxSmallScale {
		return 0, false
	}
	return coef * int64(pow10[digits]), magnitude(coef) <= scaleLimit[digits]
}

func scaleUpBig(coef *big.Int, digits int) *big.Int {
	if digits == 0 {
		return coef
	}
	power := bigPow10(digits)
	return power.Mul(power, coef)
}

func bigPow10(n int) *big.Int {
	if n < len(pow10) {
		return new(big.Int).SetUint64(pow10[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

func magnitude(n int64) uint64 {
	sign := n >> 63
	return uint64(n ^ sign - sign)
}

func withSign(magnitude uint64, negative bool) int64 {
	if negative {
		return -int64(magnitude)
	}
	return int64(magnitude)
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
