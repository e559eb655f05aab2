// Package table reads any format that has named columns, as tagged structs or
// as rows of cells, and writes structs as rows.
package table
