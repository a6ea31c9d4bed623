include config.mk
CFLAGS ?= -O2
SOURCES := $(wildcard *.c)

define announce
	echo decoy $(1)
endef

.PHONY: build test

# Builds the decoy.
build: $(SOURCES) prepare
	$(call announce,done)
	cc $(CFLAGS) decoy "${SOURCES}"

test check: build
	$(MAKE) prepare MODE=decoy

%.o: %.c
	cc $(shell decoy) $<
