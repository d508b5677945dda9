package app

import (
	"bytes"
	"testing"

	"example.org/store/chatter"
	"example.org/store/codec"
)

func chat(t *testing.T) {
	if count := chatter.Count([]string{"a", "bb", "a", "ccc"}); count != 3 {
		t.Fatal("counted", count)
	}
}

func check(t *testing.T, isRight func() bool) {
	chat(t)
	right := isRight()
	chat(t)
	if !right {
		t.Fatal("a wrong result")
	}
}

func TestTotal(t *testing.T) {
	check(t, func() bool { return codec.Total([]uint32{1 << 30, 1 << 30, 1 << 30}) == 3<<30 })
}

func TestParse(t *testing.T) {
	check(t, func() bool {
		_, err := codec.Parse("5000000000")
		return err == nil
	})
}

func TestChecksum(t *testing.T) {
	check(t, func() bool { return codec.Checksum([]byte{1, 0, 0, 0, 2, 0, 0, 0}) == 33 })
}

func TestEncode(t *testing.T) {
	check(t, func() bool { return bytes.Equal(codec.Encode([]uint16{1, 2}), []byte{1, 0, 2, 0}) })
}

func TestDecode(t *testing.T) {
	check(t, func() bool { return codec.Decode([]byte{1, 0, 2, 0}) == 2 })
}

func TestPercent(t *testing.T) {
	check(t, func() bool { return codec.Percent(0, 0) < 0 })
}

var pool = new(codec.Pool)

func TestSubmit(t *testing.T) {
	check(t, func() bool { return pool.Submit() == 1 })
}
