package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

// air is daily station readings in the Castilla y León layout, a third of them empty.
func air(r *rand.Rand) (string, func([]byte, int) []byte) {
	provinces := []string{"ÁVILA", "BURGOS", "LEÓN", "PALENCIA", "SALAMANCA", "SEGOVIA", "SORIA", "VALLADOLID", "ZAMORA"}
	var days []string
	for d := time.Date(1997, 1, 1, 0, 0, 0, 0, time.UTC); d.Year() < 2014; d = d.AddDate(0, 0, 1) {
		days = append(days, d.Format("02/01/2006"))
	}
	return "DIA;CO (mg/m3);NO (ug/m3);NO2 (ug/m3);O3 (ug/m3);PM10 (ug/m3);SH2 (ug/m3);PM25 (ug/m3);PST (ug/m3);SO2 (ug/m3);PROVINCIA;ESTACIÓN\n",
		func(b []byte, i int) []byte {
			b = append(append(b, days[i/60%len(days)]...), ';')
			if r.IntN(3) > 0 {
				b = strconv.AppendFloat(b, r.ExpFloat64()*1.3, 'f', 1, 64)
			}
			for range 8 {
				b = append(b, ';')
				if r.IntN(3) > 0 {
					b = strconv.AppendInt(b, int64(r.ExpFloat64()*30), 10)
				}
			}
			p := provinces[r.IntN(len(provinces))]
			return fmt.Appendf(b, ";%s;Estación %d\n", p, 1+r.IntN(12))
		}
}

// census is the Madrid register as published: every cell quoted, names padded, CRLF.
func census(r *rand.Rand) (string, func([]byte, int) []byte) {
	districts := []string{"CENTRO", "ARGANZUELA", "RETIRO", "SALAMANCA", "CHAMARTIN", "TETUAN", "CHAMBERI",
		"FUENCARRAL-EL PARDO", "MONCLOA-ARAVACA", "LATINA", "CARABANCHEL", "USERA", "PUENTE DE VALLECAS", "MORATALAZ",
		"CIUDAD LINEAL", "HORTALEZA", "VILLAVERDE", "VILLA DE VALLECAS", "VICALVARO", "SAN BLAS-CANILLEJAS", "BARAJAS"}
	return `"COD_DISTRITO";"DESC_DISTRITO";"COD_DIST_BARRIO";"DESC_BARRIO";"COD_BARRIO";"COD_DIST_SECCION";"COD_SECCION";"COD_EDAD_INT";"EspanolesHombres";"EspanolesMujeres";"ExtranjerosHombres";"ExtranjerosMujeres"` + "\r\n",
		func(b []byte, _ int) []byte {
			d, n, s := 1+r.IntN(len(districts)), 1+r.IntN(7), 1+r.IntN(120)
			b = fmt.Appendf(b, `"%d";"%-20s";"%d";"%-20s";"%d";"%d";"%d";"%d"`,
				d, districts[d-1], d*100+n, "BARRIO "+strconv.Itoa(d*100+n), n, d*1000+s, s, min(r.IntN(85), r.IntN(400))+r.IntN(20))
			for _, mean := range []float64{6, 7, 1.2, 1.3} {
				b = append(b, ';', '"')
				if v := int64(r.ExpFloat64() * mean); v > 0 {
					b = strconv.AppendInt(b, v, 10)
				}
				b = append(b, '"')
			}
			return append(b, '\r', '\n')
		}
}

// events has millions of distinct users, a skewed page column and a unique id.
func events(r *rand.Rand) (string, func([]byte, int) []byte) {
	pages := rand.NewZipf(r, 1.1, 1, 50_000)
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	return "id,time,user,page,amount\n", func(b []byte, i int) []byte {
		b = append(strconv.AppendInt(b, int64(i), 10), ',')
		b = start.Add(time.Duration(r.IntN(366*86400))*time.Second).AppendFormat(b, "2006-01-02T15:04:05")
		return fmt.Appendf(b, ",u%08x,/p/%d,%.2f\n", uint32(r.IntN(4_000_000))*2654435761, pages.Uint64(), r.ExpFloat64()*40)
	}
}

// text is lines of words with a Zipf distribution over half a million words.
func text(r *rand.Rand) (string, func([]byte, int) []byte) {
	words := make([]string, 500_000)
	for i := range words {
		w := make([]byte, 2+r.IntN(9))
		for j := range w {
			w[j] = 'a' + byte(r.IntN(26))
		}
		words[i] = string(w)
	}
	zipf := rand.NewZipf(r, 1.07, 2, uint64(len(words)-1))
	return "", func(b []byte, _ int) []byte {
		for range 6 + r.IntN(10) {
			b = append(append(b, words[zipf.Uint64()]...), ' ')
		}
		b[len(b)-1] = '\n'
		return b
	}
}

// pages names each page of events once, for a join.
func pages(r *rand.Rand) (string, func([]byte, int) []byte) {
	return "page,section\n", func(b []byte, i int) []byte {
		return fmt.Appendf(b, "/p/%d,section %d\n", i, r.IntN(200))
	}
}
