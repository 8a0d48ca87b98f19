package main

import (
	"fmt"
	"strings"
)

// table has a row for each figure, and a column for each size.
type table struct {
	names []string
	rows  map[string][]float64
}

func (t *table) add(name string, value float64) {
	if t.rows == nil {
		t.rows = map[string][]float64{}
	}
	if t.rows[name] == nil {
		t.names = append(t.names, name)
	}
	t.rows[name] = append(t.rows[name], value)
}

// print writes Markdown. Times are the server's CPU time for one request, with the events that it causes.
func (t *table) print() {
	for index, name := range t.names {
		row := t.rows[name]
		fmt.Printf("| %s |", name)
		for _, value := range row {
			fmt.Printf(" %.0f |", value)
		}
		if index == 0 {
			fmt.Printf(" Largest to smallest |\n| --- |%s\n", strings.Repeat(" ---: |", len(row)+1))
		} else {
			fmt.Printf(" %.2f |\n", row[len(row)-1]/row[0])
		}
	}
}
