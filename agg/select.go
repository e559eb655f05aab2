package agg

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/reparto/reparto/codec"
	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/internal/held"
)

// selectInPlace puts at numbers[rank] what a sort would, with nothing lower after it.
func selectInPlace(numbers []int64, rank int) {
	for len(numbers) > 1 {
		pivot := numbers[rand.IntN(len(numbers))]
		n := moveToFront(numbers, pivot)
		if n == len(numbers) { // the pivot is the highest, and may be the only value
			if pivot == math.MinInt64 {
				return
			}
			if n = moveToFront(numbers, pivot-1); rank >= n {
				return
			}
		}
		if rank < n {
			numbers = numbers[:n]
		} else {
			numbers, rank = numbers[n:], rank-n
		}
	}
}

// moveToFront moves the numbers up to a limit, and counts them. It has no branch to mispredict.
func moveToFront(numbers []int64, limit int64) (n int) {
	for i, x := range numbers {
		numbers[i], numbers[n] = numbers[n], x
		var step int
		if x <= limit {
			step = 1
		}
		n += step
	}
	return n
}

const minSample, maxSample = 1 << 10, 1 << 17

// A window is a stretch of the number line. A bound that is not valid leaves its side open.
type window struct{ low, high codec.Null[decimal.Decimal] }

// A survey is what one pass learns of the numbers around a window.
type survey struct {
	below, atLow, inside, atHigh int64
	sample                       []decimal.Decimal // of those inside
}

// selectHeld finds the number of a rank in a few passes. Each samples a window,
// and the next looks only near where that sample puts the rank.
func selectHeld(numbers *held.List[decimal.Decimal], rank int64, sampleSize int) (decimal.Decimal, error) {
	sampleSize = min(max(sampleSize, minSample), maxSample)
	var known, trial window
	for {
		s, err := surveyOf(numbers, trial, sampleSize)
		if err != nil {
			return decimal.Decimal{}, err
		}
		switch within := rank - s.below - s.atLow; {
		case rank < s.below:
			known.high = trial.low
			trial = known
		case within < 0:
			return trial.low.Value, nil
		case within >= s.inside+s.atHigh:
			known.low = trial.high
			trial = known
		case within >= s.inside:
			return trial.high.Value, nil
		default:
			slices.SortFunc(s.sample, decimal.Decimal.Cmp)
			if s.inside == int64(len(s.sample)) {
				return s.sample[within], nil
			}
			known, trial = trial, trial.around(s.sample, float64(within)/float64(s.inside))
		}
	}
}

// around narrows a window to four standard errors on each side of a fraction of its sample.
func (w window) around(sample []decimal.Decimal, fraction float64) window {
	at, margin := int(fraction*float64(len(sample))), int(2*math.Sqrt(float64(len(sample))))
	if at-margin >= 0 {
		w.low = codec.Some(sample[at-margin])
	}
	if at+margin < len(sample) {
		w.high = codec.Some(sample[at+margin])
	}
	return w
}

func surveyOf(numbers *held.List[decimal.Decimal], w window, sampleSize int) (s survey, err error) {
	err = numbers.Each(func(x decimal.Decimal) error {
		fromLow, fromHigh := 1, -1
		if w.low.Valid {
			fromLow = x.Cmp(w.low.Value)
		}
		if w.high.Valid {
			fromHigh = x.Cmp(w.high.Value)
		}
		switch {
		case fromLow < 0:
			s.below++
		case fromLow == 0:
			s.atLow++
		case fromHigh == 0:
			s.atHigh++
		case fromHigh < 0:
			if s.inside++; len(s.sample) < sampleSize {
				s.sample = append(s.sample, x)
			} else if i := rand.Int64N(s.inside); i < int64(sampleSize) {
				s.sample[i] = x
			}
		}
		return nil
	})
	return s, err
}
