# Installing, and the two Debian packages.

PREFIX  := /usr/local
ETC     := $(if $(filter /usr,$(PREFIX)),/etc,$(PREFIX)/etc)
SHARE    = $(DESTDIR)$(PREFIX)/share
SYSTEM   = $(DESTDIR)$(if $(filter /usr,$(PREFIX)),,$(PREFIX))/lib/systemd/system
DECLARED = $(DESTDIR)$(PREFIX)/lib

.PHONY: install install-server install-vehicle deb

# copy-tree FOLDER
copy-tree = find $1 -type f -not -name '.*' -exec install -D -m 644 {} $(SHARE)/bandada/{} \;

# fill-in FILE, FOLDER[, NAME]
fill-in = mkdir -p $2 && sed 's|@PREFIX@|$(PREFIX)|; s|@ETC@|$(ETC)|' debian/system/$1 >$2/$(or $3,$1)

install: install-server install-vehicle

install-vehicle: $(BUILD)/bin/bandada-vehicle
	install -D -t $(DESTDIR)$(PREFIX)/bin $^
	$(call copy-tree,lua)
	install -D -m 644 -t $(SHARE)/man/man1 docs/man/bandada-vehicle.1
	$(call fill-in,bandada-vehicle.service,$(SYSTEM))
	$(call fill-in,bandada-vehicle.sysusers,$(DECLARED)/sysusers.d,bandada-vehicle.conf)

install-server: $(filter-out %-vehicle,$(PROGRAMS))
	install -D -t $(DESTDIR)$(PREFIX)/bin $^
	$(call copy-tree,www nginx)
	install -D -m 644 -t $(SHARE)/man/man1 docs/man/bandada.1 docs/man/bandada-fcgi.1
	for name in ingest field model ground simulator dry-run sky-trial gdal import; do ln -sf bandada.1 $(SHARE)/man/man1/bandada-$$name.1; done
	install -D -m 644 -t $(SHARE)/doc/bandada/manual docs/*.md
	install -D -m 644 -t $(SHARE)/doc/bandada/core/mesh core/mesh/mesh.proto
	ln -sfn ../../bandada/lua $(SHARE)/doc/bandada/lua
	test -e $(DESTDIR)$(ETC)/bandada/settings.ini || \
	    install -D -m 644 -t $(DESTDIR)$(ETC)/bandada debian/system/settings.ini
	$(call fill-in,bandada.service,$(SYSTEM))
	$(call fill-in,bandada-fcgi.service,$(SYSTEM))
	$(call fill-in,bandada-fcgi.socket,$(SYSTEM))
	$(call fill-in,bandada.sysusers,$(DECLARED)/sysusers.d,bandada.conf)
	$(call fill-in,bandada.tmpfiles,$(DECLARED)/tmpfiles.d,bandada.conf)

# debhelper works in a copy of debian/, so that it leaves nothing among the sources.
deb:
	@debian/install-missing deb $(ARCH)
	@$(MAKE) -j$(JOBS) $(if $(ARCH),$(BUILD)/bin/bandada-vehicle,all)
	@rm -rf $(BUILD)/packaging && mkdir -p $(BUILD)/packaging build/deb
	@cp -RL debian $(BUILD)/packaging
	@cd $(BUILD)/packaging && dpkg-architecture $(if $(ARCH),-a$(ARCH)) \
	    -c debian/rules binary CHECKOUT=$(CURDIR) $(if $(ARCH),DH_OPTIONS=-pbandada-vehicle)
