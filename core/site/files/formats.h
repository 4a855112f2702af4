/* The reader and the writer of each file format. files.c chooses among them. */
#pragma once

#include "core/base/buffer.h"
#include "core/site/reading/reading.h"

typedef bool site_reader(const char *bytes, size_t length, struct site_reading *reading,
                         struct error *err);

site_reader site_read_kml, site_read_gpx, site_read_json, site_read_json_list, site_read_waypoints;
site_reader site_read_polygon, site_read_zip, site_read_shapefile, site_read_geopackage;

/* Fails as SITE_NO_TABLE, with the site untouched, if no line names the coordinates. */
site_reader site_read_csv;
#define SITE_NO_TABLE "no_table"

/* Fails for a flight log or a file of results. These have a place in every row, and would otherwise
 * become thousands of points, or move the points whose ids they have. */
bool site_check_is_no_record(const char *bytes, size_t length, struct site_options options,
                             struct error *err);

/* Always fails, with a message that names the file for what it is. */
site_reader site_read_unknown;

/* These have bandada-gdal read the file, under a name whose ending gives its format. The first
 * takes a projection, which may be NULL, in place of the user's. */
struct gdal_files;
bool site_read_features(const struct gdal_files *files, const char *crs,
                        struct site_reading *reading, struct error *err);
bool site_read_features_of(const char *name, const char *bytes, size_t length, const char *crs,
                           struct site_reading *reading, struct error *err);
bool site_read_workbook(const char *name, const char *bytes, size_t length,
                        struct site_reading *reading, struct error *err);

void site_write_geojson(const struct site *site, struct buffer *output);
void site_write_kml(const struct site *site, struct buffer *output);
void site_write_csv(const struct site *site, struct buffer *output);
void site_write_plan(const struct site *site, struct buffer *output);

/* Our own property names, which let an exported site be read back without loss. */
#define SITE_KIND_KEY "siteKind"
#define SITE_ELEVATION_KEY "siteElevation"
