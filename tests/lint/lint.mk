# Linters run on all code; type checkers on the source alone.

NPM_TOOLS    := tests/node_modules/.package-lock.json
NPM_BIN      := tests/node_modules/.bin
WEB_FILES    := www 'tests/**/*.js' fcgi/schemas.json
SHELL_FILES  := .ci/run debian/install-missing debian/find-libraries debian/bandada.postinst tests/run tests/seeds \
                $(wildcard tests/mutants/*)
LUALS_PREFIX := build/tools/luals
LUALS        := $(or $(shell command -v lua-language-server),$(LUALS_PREFIX)/bin/lua-language-server)

# At its usual depth, the analyzer alone takes a third of CI's ten minutes.
ANALYSIS := -Xclang -analyzer-config -Xclang max-nodes=15000

LINTERS := lint-c-format lint-c lint-structure lint-mutants lint-lua lint-lua-types lint-js lint-js-types lint-shell
.PHONY: $(LINTERS)

lint:
	@debian/install-missing lint
	@$(MAKE) -j$(JOBS) --output-sync $(LINTERS)

lint-c-format:
	@clang-format --dry-run --Werror $(SOURCES) $(HEADERS)

lint-c: $(SOURCES:%.c=$(BUILD)/tidy/%.ok)

# The object stands for the headers that the source includes.
$(BUILD)/tidy/%.ok: %.c $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) -fno-caret-diagnostics $(ANALYSIS)
	@touch $@

lint-structure:
	@node tests/lint/structure.js

lint-mutants:
	@tests/mutants/run --check

lint-lua:
	@luacheck --quiet --no-color lua tests/lua

ifeq ($(wildcard $(LUALS))$(shell command -v micromamba),)
lint-lua-types:
	@echo "Lua's types are NOT checked: that needs lua-language-server or micromamba on PATH."
else
lint-lua-types: $(LUALS)
	@$(LUALS) --check lua --checklevel Warning --logpath $(BUILD)/luals --metapath $(BUILD)/luals/meta
endif

$(LUALS_PREFIX)/bin/lua-language-server:
	@echo "Debian has no lua-language-server: installing it from conda-forge into $(LUALS_PREFIX)."
	micromamba create --quiet --yes --prefix $(CURDIR)/$(LUALS_PREFIX) -c conda-forge lua-language-server

lint-js: $(NPM_TOOLS)
	@$(NPM_BIN)/eslint --config tests/eslint.config.js www tests
	@$(NPM_BIN)/prettier --log-level warn --check $(WEB_FILES)

lint-js-types: $(NPM_TOOLS)
	@$(NPM_BIN)/tsc --project tests/tsconfig.json

lint-shell:
	@shellcheck $(SHELL_FILES)

format: $(NPM_TOOLS)
	@clang-format -i $(SOURCES) $(HEADERS)
	$(NPM_BIN)/prettier --log-level warn --write $(WEB_FILES)
