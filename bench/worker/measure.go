//go:build unix

package main

import (
	"runtime"
	"slices"
	"syscall"
	"time"
)

// A result has the fields that peer.mjs reports. Each job sets its own.
type result struct {
	Over      bool    `json:"over,omitzero"`
	WallMs    float64 `json:"wallMs,omitzero"`
	CPUMs     float64 `json:"cpuMs,omitzero"`
	BaseRssMB float64 `json:"baseRssMB,omitzero"`
	PeakRssMB float64 `json:"peakRssMB"`
	HeapMB    float64 `json:"heapMB,omitzero"`

	Messages      int            `json:"messages,omitzero"`
	Complete      *bool          `json:"complete,omitzero"`
	Children      map[string]int `json:"children,omitzero"`
	Status        string         `json:"status,omitzero"`
	CPUMsPerDelta float64        `json:"cpuMsPerDelta,omitzero"`
	CPUMsPerTurn  float64        `json:"cpuMsPerTurn,omitzero"`
	LiveLines     int            `json:"liveLines,omitzero"`
	Notifications int            `json:"notifications,omitzero"`
	Seen          int            `json:"seen,omitzero"`

	*Lag
	*Idle
	*Losses
	*Throwing
}

func usage() (u syscall.Rusage) {
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return u
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func cpuTime() time.Duration {
	u := usage()
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

func peakRssMB() float64 {
	if runtime.GOOS == "darwin" {
		return float64(usage().Maxrss) / 1e6
	}
	return float64(usage().Maxrss) * 1024 / 1e6
}

// heapMB is the live heap and the goroutines' stacks.
func heapMB() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc+m.StackInuse) / 1e6
}

func stopwatch() (elapsed func() result) {
	cpu, wall := cpuTime(), time.Now()
	return func() result {
		return result{WallMs: milliseconds(time.Since(wall)), CPUMs: milliseconds(cpuTime() - cpu)}
	}
}

// weigh times work, and measures the memory that what it returns holds on to.
func weigh[T any](work func() T) (T, result) {
	base, baseRss, elapsed := heapMB(), peakRssMB(), stopwatch()
	kept := work()
	r := elapsed()
	r.BaseRssMB, r.PeakRssMB, r.HeapMB = baseRss, peakRssMB(), heapMB()-base
	return kept, r
}

func quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[min(len(values)-1, int(q*float64(len(values))))]
}
