// Command program leaves and re-enters functions in every way that Go can, and
// prints results that can be worked out on paper.
package main

import (
	"fmt"
	"iter"
	"runtime"
)

func main() {
	fmt.Println("goto", crossing(0), crossing(1))
	fmt.Println("stack", deep(20_000))
	fmt.Println("goroutines", pingPong(100))
	fmt.Println("coroutine", pulled(10))
	fmt.Println("recover", recovered())
	fmt.Println("collector", collected(1000))
}

// crossing has a loop with two ways in.
//
//go:noinline
func crossing(start int) (trail string) {
	if start == 1 {
		goto b
	}
a:
	trail += "a"
b:
	trail += "b"
	if runtime.Gosched(); len(trail) < 5 {
		goto a
	}
	return trail
}

// deep makes the stack grow under loops that are in progress.
func deep(n int) (calls int) {
	for i := 0; i < 1 && n > 0; i++ {
		calls += 1 + deep(n-1)
	}
	return calls
}

func pingPong(n int) (sum int) {
	numbers := make(chan int)
	go func() {
		for i := range n {
			for j := range 3 {
				numbers <- i * j
			}
		}
		close(numbers)
	}()
	for x := range numbers {
		sum += x
	}
	return sum
}

func pulled(n int) (sum int) {
	next, stop := iter.Pull(func(yield func(int) bool) {
		for i := 1; yield(i * i); i++ {
		}
	})
	defer stop()
	for range n {
		square, _ := next()
		sum += square
	}
	return sum
}

var (
	null  *int
	zero  int
	empty []int
	blank any = ""
)

func recovered() (count int) {
	for _, fail := range []func(){
		func() { panic("on purpose") },
		func() { zero = *null },
		func() { zero = 1 / zero },
		func() { zero = empty[0] },
		func() { empty = empty[:1] },
		func() { zero = blank.(int) },
	} {
		count += once(fail) + inLoop(fail)
	}
	return count
}

// The compiler writes a lone defer out in place, and one in a loop as a record.

func once(fail func()) (n int) {
	defer func() {
		if recover() != nil {
			n++
		}
	}()
	fail()
	return 0
}

func inLoop(fail func()) (n int) {
	for i := range 2 {
		defer func() {
			runtime.Gosched()
			_ = recover()
			n++
		}()
		if i == 1 {
			fail()
		}
	}
	return -10
}

func collected(n int) (sum int) {
	var kept []*int
	for i := range n {
		if kept = append(kept, &i); i%100 == 0 {
			runtime.GC()
		}
	}
	for _, p := range kept {
		sum += *p
	}
	return sum
}
