/* The reader and the writer of each file format. files.c chooses among them. */
#pragma once

#include "core/base/buffer.h"
#include "core/site/site.h"

bool site_read_csv(const char *text, size_t length, struct site *site, struct error *err);
bool site_read_json(const char *text, size_t length, struct site *site, struct error *err);
bool site_read_xml(const char *text, size_t length, struct site *site, struct error *err);
bool site_read_kmz(const char *bytes, size_t length, struct site *site, struct error *err);
bool site_read_waypoints(const char *text, size_t length, struct site *site, struct error *err);

void site_write_geojson(const struct site *site, struct buffer *output);
void site_write_kml(const struct site *site, struct buffer *output);
void site_write_csv(const struct site *site, struct buffer *output);

/* Our own property names, which let an exported site be read back without loss. */
#define SITE_KIND_KEY "siteKind"
#define SITE_ELEVATION_KEY "siteElevation"
