/* Cuts an elevation model to a site. The model is one raster, or a zip of rasters that are tiles of
 * one model. */
#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/gdal/elevation_model.h"
#include "core/geo/box.h"
#include "core/geo/terrain_bytes.h"
#include "ingest/gdal/inputs.h"
#include "ingest/gdal/jobs.h"
#include "ingest/gdal/raster_pixels.h"
#include "ingest/gdal/resample.h"

enum { MAX_TILES_IN_ZIP = 1000, MAX_TILES_USED = 64 };
enum { CELLS_ACROSS = 512, SMALLEST_CELL_M = 4 };

/* A model is taken whole only up to this size. */
enum { WIDEST_WITHOUT_SITE_M = 12000, SEARCH_WITHOUT_SITE_M = 100000 };

/* A rectangle is projected by the corners of this many parts of each side. */
enum { STEPS = 8 };

/* A compressed file may hold far more pixels than its size suggests. */
static const double MAX_PIXELS = 2e9;

struct tile {
    struct raster raster;
    struct window window;
};

struct cut {
    const json_t *options;
    json_t *notes;
    bool has_site;
    struct plane plane;
    struct box wanted;
    struct box covered;
    struct geo_point first_centre; /* of the first raster, to say where a wrong model lies */
    size_t raster_count;
    struct tile tiles[MAX_TILES_USED];
    size_t tile_count;
};

static struct geo_point centre_of(const struct raster *raster)
{
    return raster_place_of(raster, (struct pixel){ raster->columns / 2.0, raster->rows / 2.0 });
}

static double part_way(double from, double to, int step)
{
    return from + (to - from) * step / STEPS;
}

/* The pixels over the wanted box, and their neighbours. The window has no columns if there are
 * none. */
static struct window window_over(const struct cut *cut, const struct raster *raster)
{
    const struct box box = cut->wanted;
    struct pixel least = { INFINITY, INFINITY };
    struct pixel most = { -INFINITY, -INFINITY };

    for (int i = 0; i < (STEPS + 1) * (STEPS + 1); i++) {
        const struct geo_offset spot = {
            part_way(box.least.north_m, box.most.north_m, i / (STEPS + 1)),
            part_way(box.least.east_m, box.most.east_m, i % (STEPS + 1)),
        };
        struct pixel pixel = raster_pixel_at(raster, plane_place(&cut->plane, spot));

        least = (struct pixel){ fmin(least.column, pixel.column), fmin(least.row, pixel.row) };
        most = (struct pixel){ fmax(most.column, pixel.column), fmax(most.row, pixel.row) };
    }
    if (most.column <= 0 || most.row <= 0 || least.column >= raster->columns ||
        least.row >= raster->rows) {
        return (struct window){ 0 };
    }
    int column = (int)fmax(least.column - 1, 0);
    int row = (int)fmax(least.row - 1, 0);
    return (struct window){ column, row, (int)fmin(most.column + 2, raster->columns) - column,
                            (int)fmin(most.row + 2, raster->rows) - row };
}

static void include_tile(struct cut *cut, const struct tile *tile)
{
    const struct window window = tile->window;

    for (int i = 0; i < (STEPS + 1) * (STEPS + 1); i++) {
        const struct pixel pixel = { window.column + part_way(0, window.columns, i % (STEPS + 1)),
                                     window.row + part_way(0, window.rows, i / (STEPS + 1)) };
        struct geo_offset spot = plane_project(&cut->plane, raster_place_of(&tile->raster, pixel));

        cut->covered = box_with(cut->covered, spot);
    }
}

/* Downloads often bring a second raster of the same ground, such as a map of the model's errors. */
static bool check_is_other_ground(const struct cut *cut, const struct raster *raster,
                                  struct error *err)
{
    for (size_t i = 0; i < cut->tile_count; i++) {
        const struct raster *other = &cut->tiles[i].raster;
        struct pixel pixel = raster_pixel_at(other, centre_of(raster));

        if (pixel.column > 0 && pixel.column < other->columns && pixel.row > 0 &&
            pixel.row < other->rows) {
            return RASTER_FAIL(
                err, "it shows the same ground as %.100s; unzip them, and import the right one",
                CPLGetFilename(GDALGetDescription(other->dataset)));
        }
    }
    return cut->tile_count < MAX_TILES_USED ||
           FAIL(err, ERROR_TOO_LARGE, "too_large",
                "more than %d tiles lie over the site; merge them into one file", MAX_TILES_USED);
}

/* Keeps the raster open if any of it is wanted. */
static bool add_raster(struct cut *cut, const char *path, struct error *err)
{
    struct tile tile = { 0 };
    bool ok = raster_open(&tile.raster, path, cut->options, cut->notes, err);

    if (ok && cut->raster_count++ == 0) {
        cut->first_centre = centre_of(&tile.raster);
        cut->plane = cut->has_site ? cut->plane : plane_at(cut->first_centre);
    }
    if (ok) {
        tile.window = window_over(cut, &tile.raster);
        ok = !tile.window.columns || check_is_other_ground(cut, &tile.raster, err);
    }
    if (ok && tile.window.columns) {
        include_tile(cut, &tile);
        cut->tiles[cut->tile_count++] = tile;
    } else {
        raster_close(&tile.raster);
    }
    return ok;
}

static bool add_member(struct cut *cut, const char *folder, const char *name, uint64_t *total_bytes,
                       struct error *err)
{
    char *path = text_format("%s/%s", folder, name);
    VSIStatBufL status = { 0 };
    struct error why;

    *total_bytes += VSIStatL(path, &status) == 0 ? (uint64_t)status.st_size : 0;
    bool ok = (*total_bytes <= ELEVATION_MODEL_MAX_BYTES ||
               FAIL(err, ERROR_TOO_LARGE, "too_large", "the zip unpacks to more than %d MB",
                    ELEVATION_MODEL_MAX_BYTES >> 20)) &&
              (add_raster(cut, path, &why) ||
               FAIL(err, why.kind, why.code, "%.60s: %s", CPLGetFilename(name), why.message));
    free(path);
    return ok;
}

static bool add_zip(struct cut *cut, const char *path, struct error *err)
{
    char *folder = text_format("/vsizip/{%s}", path);
    char **names = VSIReadDirRecursive(folder);
    uint64_t total_bytes = 0;
    bool ok = true;

    for (char **name = names; ok && name && *name; name++) {
        if (elevation_model_is_raster_name(*name)) {
            ok = (cut->raster_count < MAX_TILES_IN_ZIP ||
                  FAIL(err, ERROR_TOO_LARGE, "too_large", "the zip has more than %d tiles",
                       MAX_TILES_IN_ZIP)) &&
                 add_member(cut, folder, *name, &total_bytes, err);
        }
    }
    CSLDestroy(names);
    free(folder);
    return ok &&
           (cut->raster_count > 0 || RASTER_FAIL(err, "the zip has no .tif, .hgt or .asc file"));
}

static bool is_zip(const char *path)
{
    char start[2] = { 0 };

    inputs_read_start(path, start, sizeof start);
    return memcmp(start, "PK", sizeof start) == 0;
}

static bool refuse_as_elsewhere(const struct cut *cut, struct error *err)
{
    const struct geo_offset middle = { cut->wanted.most.north_m / 2, cut->wanted.most.east_m / 2 };
    struct geo_point site = plane_place(&cut->plane, middle);

    if (!geo_is_valid(cut->first_centre)) {
        return RASTER_FAIL(err, "the model's coordinates do not fit its projection");
    }
    return FAIL(err, ERROR_INVALID, "site_not_covered",
                "the model does not cover the site: it lies round %.4f, %.4f, and the site round "
                "%.4f, %.4f",
                cut->first_centre.latitude_deg, cut->first_centre.longitude_deg, site.latitude_deg,
                site.longitude_deg);
}

static bool create_terrain(const struct cut *cut, struct terrain *terrain, struct error *err)
{
    const struct box box = {
        { fmax(cut->wanted.least.north_m, cut->covered.least.north_m),
          fmax(cut->wanted.least.east_m, cut->covered.least.east_m) },
        { fmin(cut->wanted.most.north_m, cut->covered.most.north_m),
          fmin(cut->wanted.most.east_m, cut->covered.most.east_m) },
    };
    if (!(box.least.north_m < box.most.north_m && box.least.east_m < box.most.east_m)) {
        return refuse_as_elsewhere(cut, err);
    }
    struct plane plane = plane_at(plane_place(&cut->plane, box.least));
    struct geo_offset size = plane_project(&plane, plane_place(&cut->plane, box.most));
    double width_m = fmax(size.north_m, size.east_m);
    double cell_m = fmax(ceil(width_m / CELLS_ACROSS), SMALLEST_CELL_M);

    if (!cut->has_site && width_m > WIDEST_WITHOUT_SITE_M) {
        return FAIL(err, ERROR_CONFLICT, "no_site",
                    "the model is more than %d km across, and the site has nothing to cut it to; "
                    "import the site's points or its fence first, and then this file again",
                    WIDEST_WITHOUT_SITE_M / 1000);
    }
    return (fmin(size.north_m, size.east_m) >= 2 * cell_m ||
            FAIL(err, ERROR_INVALID, "site_not_covered",
                 "the model covers only %.0f by %.0f m near the site", size.east_m,
                 size.north_m)) &&
           terrain_create(terrain, plane.origin, cell_m, (size_t)(size.north_m / cell_m),
                          (size_t)(size.east_m / cell_m), err);
}

static bool check_pixel_count(const struct cut *cut, struct error *err)
{
    double count = 0;

    for (size_t i = 0; i < cut->tile_count; i++) {
        count += (double)cut->tiles[i].window.columns * cut->tiles[i].window.rows;
    }
    return count <= MAX_PIXELS ||
           FAIL(err, ERROR_TOO_LARGE, "too_large",
                "the model has %.0f million pixels near the site, and the limit is %.0f million; "
                "make it coarser, as `gdalwarp -r max -tr 1 1` does",
                count / 1e6, MAX_PIXELS / 1e6);
}

/* Each raster is closed as soon as it has been read, to free its buffers. */
static bool fill_terrain(struct cut *cut, struct terrain *terrain, struct error *err)
{
    struct resampler *resampler = resample_begin(terrain);
    bool ok = true;

    for (struct tile *tile = cut->tiles; ok && tile < cut->tiles + cut->tile_count; tile++) {
        ok = raster_prepare_window(&tile->raster, tile->window, err) &&
             resample_add(resampler, &tile->raster, tile->window, err);
        raster_close(&tile->raster);
    }
    resample_end(resampler);
    return ok;
}

static json_t *describe(const struct terrain *terrain, json_t *notes)
{
    struct buffer bytes = { 0 };

    terrain_bytes_write(terrain, &bytes);

    char *text = CPLBase64Encode((int)bytes.length, (const GByte *)bytes.data);
    json_t *reply = json_pack("{s:s, s:O}", "terrain", text, "notes", notes);
    CPLFree(text);
    buffer_free(&bytes);
    return reply;
}

json_t *elevation_run(const char *path, const json_t *options, struct error *err)
{
    struct cut cut = {
        options,
        json_array(),
        .wanted = { { -SEARCH_WITHOUT_SITE_M, -SEARCH_WITHOUT_SITE_M },
                    { SEARCH_WITHOUT_SITE_M, SEARCH_WITHOUT_SITE_M } },
        .covered = BOX_EMPTY,
    };
    struct geo_point south_west;
    struct geo_point north_east;
    struct terrain terrain = { 0 };

    cut.has_site = json_unpack((json_t *)options, "{s:[FFFF]}", "box", &south_west.latitude_deg,
                               &south_west.longitude_deg, &north_east.latitude_deg,
                               &north_east.longitude_deg) == 0;
    if (cut.has_site) {
        cut.plane = plane_at(south_west);
        cut.wanted = (struct box){ .most = plane_project(&cut.plane, north_east) };
    }
    bool ok = (is_zip(path) ? add_zip : add_raster)(&cut, path, err) &&
              create_terrain(&cut, &terrain, err) && check_pixel_count(&cut, err) &&
              fill_terrain(&cut, &terrain, err);
    json_t *reply = ok ? describe(&terrain, cut.notes) : NULL;

    terrain_free(&terrain);
    json_decref(cut.notes);
    return reply;
}
