# make          build the programs into build/bin
# make run      build, then start a demonstration fleet
# make test     run every test, plainly and under ASan and UBSan
# make install  into DESTDIR and PREFIX
# make deb      the packages, into build/deb; with ARCH=arm64, the vehicle's for that
# make bench     measure speed and size, against peers in the same run
# make fuzz     run each fuzzer for FUZZ_SECONDS
# make mutants  break each safety rule once, and expect the tests to notice
# make lint     run the formatters, linters and type checkers
# make format   rewrite the sources in the project's format

VERSION := 0.2.0
BUILD   := build
JOBS    := $(shell nproc)

PKG_CONFIG ?= pkg-config
CFLAGS  ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
LDFLAGS ?= -Wl,-z,relro,-z,now
ifdef ARCH
BUILD  := build/$(ARCH)
TARGET := $(shell dpkg-architecture -a$(ARCH) -qDEB_HOST_GNU_TYPE 2>/dev/null)
CC     := $(TARGET)-gcc
PKG_CONFIG := $(TARGET)-pkg-config
endif
ifdef SANITIZE
BUILD  := build/sanitize
# Line numbers are all that a sanitizer's report needs, and full debug information is slow to build.
CFLAGS := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FORK_GUARD := $(BUILD)/obj/tests/tools/fork_guard.o
endif
ifdef FUZZ
BUILD  := build/fuzz
CC     := clang
CFLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
# Loops over an empty list add 0 to NULL, which clang alone counts as an overflow.
CFLAGS += -fno-sanitize=pointer-overflow
endif
FUZZ_SECONDS := 60

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
# A newer compiler or library may warn of new things, which must not stop a user's build.
test-programs lint-c run-fuzzers: WARNINGS += -Werror

# The libraries' flags are kept in files, because `make run` installs the libraries only after this
# Makefile has been read. A cross-build makes only the vehicle, so it needs no server library.
# The strip is for GNU make 4.3, which sometimes keeps the newline that ends a file.
read         = $(strip $(file <$1))
CFLAGS_FILE := $(BUILD)/flags/$(if $(ARCH),vehicle,gdal).cflags
LANGUAGE     = -std=c11 -D_GNU_SOURCE -DBANDADA_VERSION='"$(VERSION)"' \
               -I. -isystem $(BUILD)/generated $(call read,$(CFLAGS_FILE))
LINK         = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter-out %.libs,$^) \
               -pthread -Wl,--as-needed $(call read,$(filter %.libs,$^)) -lm

FOLDERS   := core sql ingest fcgi ground vehicle
SOURCES   := $(sort $(shell find $(FOLDERS) tests/support tests/unit tests/fleet tests/tools tests/bench/*.c tests/fuzz -name '*.c'))
HEADERS   := $(sort $(shell find $(FOLDERS) tests/support tests/unit tests/fleet tests/tools -name '*.h'))
GENERATED := $(BUILD)/generated/core/mesh/mesh.pb-c.h \
             $(patsubst %,$(BUILD)/generated/%.inc,$(wildcard sql/schema/*/*.sql) fcgi/schemas.json)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %/main.c %_test.c,$(filter $1/%,$(SOURCES))))
archives = $(patsubst %,$(BUILD)/lib/%.a,$1)

PROGRAMS   := $(addprefix $(BUILD)/bin/,bandada bandada-ingest bandada-field bandada-fcgi \
                                        bandada-ground bandada-vehicle bandada-simulator \
                                        bandada-model bandada-dry-run bandada-sky-trial bandada-gdal \
                                        bandada-import)
SHARED     := $(addprefix $(BUILD)/share/bandada/,lua nginx www)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter %_test.c,$(SOURCES)))
SLOW_DISK  := $(BUILD)/tests/tools/slow_disk.so
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(filter-out %/slow_disk.c %/fork_guard.c,$(filter tests/tools/%,$(SOURCES))))
BENCH_TOOLS := $(patsubst %.c,$(BUILD)/%,$(filter tests/bench/%,$(SOURCES)))
FUZZERS    := $(patsubst %.c,$(BUILD)/%,$(filter tests/fuzz/%,$(SOURCES)))

.PHONY: all run test test-programs bench fuzz run-fuzzers mutants lint format clean
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-print-directory

all: $(PROGRAMS) $(SHARED)

# Each program names the folders that it may use, so a forbidden call fails to link.
$(BUILD)/bin/bandada:           $(BUILD)/obj/ground/cli/main.o  $(call archives,ground sql core)
$(BUILD)/bin/bandada-ground:    $(BUILD)/obj/ground/main.o      $(call archives,ground sql core)
$(BUILD)/bin/bandada-import:    $(BUILD)/obj/ground/import/main.o $(call archives,ground sql core)
$(BUILD)/bin/bandada-ingest:    $(BUILD)/obj/ingest/main.o      $(call archives,ingest sql core)
$(BUILD)/bin/bandada-field:     $(BUILD)/obj/ingest/field/main.o $(call archives,ingest sql core)
$(BUILD)/bin/bandada-model:     $(BUILD)/obj/ingest/model/main.o $(call archives,ingest core)
$(BUILD)/bin/bandada-gdal:      $(BUILD)/obj/ingest/gdal/main.o $(call archives,ingest core)
$(BUILD)/bin/bandada-fcgi:      $(BUILD)/obj/fcgi/main.o        $(call archives,fcgi sql core)
$(BUILD)/bin/bandada-vehicle:   $(BUILD)/obj/vehicle/main.o     $(call archives,vehicle core)
$(BUILD)/bin/bandada-simulator: $(BUILD)/obj/vehicle/sim/main.o $(call archives,vehicle core)
$(BUILD)/bin/bandada-dry-run:   $(BUILD)/obj/ground/dry_run/main.o $(call archives,ground vehicle sql core)
$(BUILD)/bin/bandada-sky-trial: $(BUILD)/obj/ground/sky_trial/main.o $(call archives,ground vehicle sql core)

$(BUILD)/bin/bandada-vehicle: $(BUILD)/flags/vehicle.libs
$(BUILD)/bin/bandada-gdal: $(BUILD)/flags/gdal.libs
$(filter-out %-vehicle %-gdal,$(PROGRAMS)): $(BUILD)/flags/server.libs

$(PROGRAMS): $(FORK_GUARD)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(FORK_GUARD) $(BUILD)/flags/server.libs \
                  $(call archives,tests/support ingest fcgi ground vehicle sql core)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) $(shell $(PKG_CONFIG) --libs cmocka)

# It is also loaded into programs that have no sanitizers, such as nginx, so it takes no CFLAGS.
$(SLOW_DISK): tests/tools/slow_disk.c
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) -O2 -shared -fPIC -o $@ $<

$(BUILD)/flags/%: debian/libraries debian/find-libraries
	@mkdir -p $(@D)
	@CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' debian/find-libraries $(subst .,--,$(suffix $*)) $(basename $*) >$@

# Programs find their scripts and pages at ../share/bandada, in a checkout as once installed.
$(SHARED):
	@mkdir -p $(@D)
	@ln -sfnr $(@F) $@

$(BUILD)/lib/core.a: $(BUILD)/generated/core/mesh/mesh.pb-c.o

.SECONDEXPANSION:
$(BUILD)/lib/%.a: $$(call objects,$$*)
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcs $@ $^

# The Makefile has the version and the flags.
$(BUILD)/obj/%.o: %.c Makefile | $(CFLAGS_FILE) $(GENERATED)
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/generated/%.pb-c.c $(BUILD)/generated/%.pb-c.h: %.proto | $(CFLAGS_FILE)
	@mkdir -p $(@D)
	@protoc --c_out=$(BUILD)/generated $<

$(BUILD)/generated/%.pb-c.o: $(BUILD)/generated/%.pb-c.c
	@$(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/generated/%.inc: %
	@mkdir -p $(@D)
	@xxd -i <$< >$@

-include $(SOURCES:%.c=$(BUILD)/obj/%.d)

run:
	@debian/install-missing run
	@$(MAKE) -j$(JOBS) all
	@exec $(BUILD)/bin/bandada sim --demo --speed 5 --no-auth

test-programs: all $(UNIT_TESTS) $(TEST_TOOLS) $(SLOW_DISK)

test:
	@debian/install-missing test
	@$(MAKE) -j$(JOBS) test-programs tests/node_modules/.package-lock.json
	@$(MAKE) -j$(JOBS) test-programs SANITIZE=1
	@tests/run

bench:
	@debian/install-missing bench
	@$(MAKE) -j$(JOBS) all $(BENCH_TOOLS) $(SLOW_DISK) $(addsuffix /node_modules/.package-lock.json,tests tests/bench)
	@node tests/bench/run.js $(ONLY)

fuzz:
	@debian/install-missing fuzz
	@$(MAKE) -j$(JOBS) run-fuzzers FUZZ=1

mutants:
	@debian/install-missing test
	@tests/mutants/run

$(FUZZERS): LDFLAGS += -fsanitize=fuzzer

run-fuzzers: $(FUZZERS)
	@for fuzzer in $^; do \
	    mkdir -p $$fuzzer.corpus && \
	    $$fuzzer -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$$fuzzer. $$fuzzer.corpus \
	        $$(find tests/fuzz -name $$(basename $$fuzzer)-seeds) || exit; \
	done

%/node_modules/.package-lock.json: %/package-lock.json
	@echo "Installing the npm packages of $*/package.json into $*/node_modules."
	@cd $* && npm ci

include debian/install.mk
include tests/lint/lint.mk

clean:
	rm -rf build
