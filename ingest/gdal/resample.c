#include "ingest/gdal/resample.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "ingest/gdal/raster_pixels.h"

/* The projection is calculated at the corners of STEPS by STEPS parts of a window, and interpolated
 * between them. That errs by a few thousandths of a cell. */
enum { STEPS = 32 };

enum { PIXELS_PER_READ = 1 << 20 };

/* A cell's coverage is tested at PROBES by PROBES places, which have one bit each. */
enum { PROBES = 8 };

/* Ground is added in patches of at most this size, in cells. */
static const double LARGEST_PATCH = 0.5;

/* Patches overlap a little, so that rounding leaves no gap between them. */
static const double OVERLAP = 1.01;

struct tally {
    uint64_t covered;
    double sum_m; /* each altitude is weighted by its patch's area */
    double area;
};

struct resampler {
    struct terrain *terrain;
    struct tally *tallies;
};

/* A position or a size in the terrain's grid, in cells. */
struct spot {
    double north;
    double east;
};

struct mapping {
    struct window window;
    struct pixel steps_per_pixel;
    struct spot corners[STEPS + 1][STEPS + 1];
    /* The most that one step to the next column, and to the next row, moves in the grid. */
    struct spot column_size;
    struct spot row_size;
};

/* A rectangle of the raster, and the ground in it. */
struct patch {
    struct pixel centre;
    struct pixel size;
    struct terrain_cell ground;
};

/* Pixels that have been read. */
struct pixels {
    struct window window;
    float *altitudes_m;
};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* Unlike fminf and fmaxf, this is compiled in line. The range may be NAN to begin with. */
static void widen(struct terrain_cell *range, float low_m, float high_m)
{
    range->low_m = range->low_m < low_m ? range->low_m : low_m;
    range->high_m = range->high_m > high_m ? range->high_m : high_m;
}

struct resampler *resample_begin(struct terrain *terrain)
{
    struct resampler *resampler = memory_new(1, sizeof *resampler);

    resampler->terrain = terrain;
    resampler->tallies = memory_new(terrain->rows * terrain->columns, sizeof(struct tally));
    return resampler;
}

static void include_step(struct spot *size, struct spot from, struct spot to, double per_pixel)
{
    size->north = fmax(size->north, fabs(to.north - from.north) * per_pixel);
    size->east = fmax(size->east, fabs(to.east - from.east) * per_pixel);
}

static bool map_window(struct mapping *mapping, const struct raster *raster, struct window window,
                       const struct terrain *terrain, struct error *err)
{
    const struct pixel steps = { (double)STEPS / window.columns, (double)STEPS / window.rows };

    *mapping = (struct mapping){ .window = window, .steps_per_pixel = steps };
    for (int row = 0; row <= STEPS; row++) {
        for (int column = 0; column <= STEPS; column++) {
            const struct pixel pixel = { window.column + column / steps.column,
                                         window.row + row / steps.row };
            struct geo_offset at = plane_project(&terrain->plane, raster_place_of(raster, pixel));
            const struct spot spot = { at.north_m / terrain->cell_m, at.east_m / terrain->cell_m };

            if (isnan(spot.north)) {
                return FAIL(err, ERROR_INVALID, "bad_elevation_model",
                            "the model lies outside the region of its projection");
            }
            mapping->corners[row][column] = spot;
            include_step(&mapping->column_size, mapping->corners[row][larger(column - 1, 0)], spot,
                         steps.column);
            include_step(&mapping->row_size, mapping->corners[larger(row - 1, 0)][column], spot,
                         steps.row);
        }
    }
    return true;
}

static struct spot between(struct spot from, struct spot to, double share)
{
    return (struct spot){ from.north + share * (to.north - from.north),
                          from.east + share * (to.east - from.east) };
}

static struct spot spot_of(const struct mapping *mapping, struct pixel pixel)
{
    double across = (pixel.column - mapping->window.column) * mapping->steps_per_pixel.column;
    double down = (pixel.row - mapping->window.row) * mapping->steps_per_pixel.row;
    int column = smaller((int)across, STEPS - 1);
    int row = smaller((int)down, STEPS - 1);
    const struct spot *upper = &mapping->corners[row][column];
    const struct spot *lower = &mapping->corners[row + 1][column];

    return between(between(upper[0], upper[1], across - column),
                   between(lower[0], lower[1], across - column), down - row);
}

/* A bit for each of a cell's probes, in one direction, that lies within `reach` of `centre`. */
static unsigned probes_near(double centre, double reach, int cell)
{
    enum { SHIFT = 2 * PROBES }; /* keeps the numbers positive, so that a cast rounds down */
    int first = (int)((centre - reach - cell) * PROBES + 0.5 + SHIFT) - SHIFT;
    int end = (int)((centre + reach - cell) * PROBES + 0.5 + SHIFT) - SHIFT;

    first = larger(first, 0);
    end = smaller(end, PROBES);
    return first < end ? (1U << end) - (1U << first) : 0;
}

static void cover(struct tally *tally, unsigned rows, unsigned columns)
{
    for (int row = 0; rows; row++, rows >>= 1) {
        tally->covered |= (uint64_t)(rows & 1 ? columns : 0) << row * PROBES;
    }
}

static void add_patch(struct resampler *resampler, const struct mapping *mapping,
                      const struct patch *patch)
{
    struct terrain *terrain = resampler->terrain;
    const int rows = (int)terrain->rows;
    const int columns = (int)terrain->columns;
    const struct spot at = spot_of(mapping, patch->centre);
    const struct pixel half = { OVERLAP * patch->size.column / 2, OVERLAP * patch->size.row / 2 };
    const struct spot reach = {
        half.column * mapping->column_size.north + half.row * mapping->row_size.north,
        half.column * mapping->column_size.east + half.row * mapping->row_size.east,
    };

    if (at.north + reach.north < 0 || at.north - reach.north >= rows || at.east + reach.east < 0 ||
        at.east - reach.east >= columns) {
        return;
    }
    int last_row = smaller((int)(at.north + reach.north), rows - 1);
    int last_column = smaller((int)(at.east + reach.east), columns - 1);
    for (int row = (int)(at.north - reach.north); row <= last_row; row++) {
        unsigned probe_rows = probes_near(at.north, reach.north, row);

        for (int column = (int)(at.east - reach.east); column <= last_column; column++) {
            struct tally *tally = &resampler->tallies[row * columns + column];

            widen(&terrain->cells[row * columns + column], patch->ground.low_m,
                  patch->ground.high_m);
            if (probe_rows) {
                cover(tally, probe_rows, probes_near(at.east, reach.east, column));
            }
            if (row == (int)at.north && column == (int)at.east) {
                double area = patch->size.column * patch->size.row *
                              (mapping->column_size.east + mapping->column_size.north) *
                              (mapping->row_size.east + mapping->row_size.north);
                tally->sum_m += area * patch->ground.mean_m;
                tally->area += area;
            }
        }
    }
}

/* For speed, up to `longest` neighbours in a row make one patch. */
static void add_fine_pixels(struct resampler *resampler, const struct mapping *mapping,
                            const struct pixels *pixels, int longest)
{
    const struct window window = pixels->window;

    for (int row = 0; row < window.rows; row++) {
        const float *altitudes_m = pixels->altitudes_m + (size_t)row * (size_t)window.columns;

        for (int first = 0, count; first < window.columns; first += larger(count, 1)) {
            struct terrain_cell ground = { 0, INFINITY, -INFINITY };
            int most = smaller(longest, window.columns - first);
            double sum_m = 0;

            for (count = 0; count < most && !isnan(altitudes_m[first + count]); count++) {
                widen(&ground, altitudes_m[first + count], altitudes_m[first + count]);
                sum_m += altitudes_m[first + count];
            }
            if (count > 0) {
                const struct pixel centre = { window.column + first + count / 2.0,
                                              window.row + row + 0.5 };
                ground.mean_m = (float)(sum_m / count);
                add_patch(resampler, mapping, &(struct patch){ centre, { count, 1 }, ground });
            }
        }
    }
}

static float altitude_or(const struct pixels *pixels, int column, int row, float otherwise_m)
{
    const struct window window = pixels->window;

    column -= window.column;
    row -= window.row;
    if (column < 0 || column >= window.columns || row < 0 || row >= window.rows) {
        return otherwise_m;
    }
    float altitude_m = pixels->altitudes_m[(size_t)row * (size_t)window.columns + (size_t)column];
    return isnan(altitude_m) ? otherwise_m : altitude_m;
}

/* The altitude at an offset from a pixel's centre. The ground runs level towards a neighbour that
 * has no data. */
static float interpolate(const struct pixels *pixels, int column, int row, struct pixel offset)
{
    int other_column = column + (offset.column < 0 ? -1 : 1);
    int other_row = row + (offset.row < 0 ? -1 : 1);
    float own_m = altitude_or(pixels, column, row, NAN);
    float beside_m = altitude_or(pixels, other_column, row, own_m);
    float below_m = altitude_or(pixels, column, other_row, own_m);
    float opposite_m =
        altitude_or(pixels, other_column, other_row,
                    isnan(altitude_or(pixels, other_column, row, NAN)) ? below_m : beside_m);
    double near_m = own_m + fabs(offset.column) * (beside_m - own_m);
    double far_m = below_m + fabs(offset.column) * (opposite_m - below_m);

    return (float)(near_m + fabs(offset.row) * (far_m - near_m));
}

/* `parts` is even, so the pixel's centre is a corner of four patches, and a peak keeps its
 * altitude. A patch's lowest and highest ground are then at its corners. */
static void add_coarse_pixel(struct resampler *resampler, const struct mapping *mapping,
                             const struct pixels *pixels, struct pixel pixel, int parts)
{
    const double side = 1.0 / parts;

    for (int down = 0; down < parts; down++) {
        for (int across = 0; across < parts; across++) {
            struct patch patch = {
                { pixel.column + (across + 0.5) * side, pixel.row + (down + 0.5) * side },
                { side, side },
                { 0, INFINITY, -INFINITY },
            };
            for (int corner = 0; corner < 4; corner++) {
                const struct pixel offset = { (across + corner % 2) * side - 0.5,
                                              (down + (corner > 1)) * side - 0.5 };
                float altitude_m = interpolate(pixels, (int)pixel.column, (int)pixel.row, offset);

                widen(&patch.ground, altitude_m, altitude_m);
                patch.ground.mean_m += altitude_m / 4;
            }
            add_patch(resampler, mapping, &patch);
        }
    }
}

static struct window overlap(struct window a, struct window b)
{
    int column = larger(a.column, b.column);
    int row = larger(a.row, b.row);

    return (struct window){ column, row,
                            smaller(a.column + a.columns, b.column + b.columns) - column,
                            smaller(a.row + a.rows, b.row + b.rows) - row };
}

static double pixel_size(const struct mapping *mapping)
{
    return fmax(mapping->column_size.north + mapping->row_size.north,
                mapping->column_size.east + mapping->row_size.east);
}

static bool add_piece(struct resampler *resampler, const struct mapping *mapping,
                      struct raster *raster, struct window piece, struct error *err)
{
    const double size = pixel_size(mapping);
    const int border = size > LARGEST_PATCH; /* to interpolate towards */
    const struct window wanted = { piece.column - border, piece.row - border,
                                   piece.columns + 2 * border, piece.rows + 2 * border };
    struct pixels pixels = { .window = overlap(wanted, mapping->window) };

    pixels.altitudes_m =
        memory_new((size_t)pixels.window.columns * (size_t)pixels.window.rows, sizeof(float));
    bool ok = raster_read(raster, pixels.window, pixels.altitudes_m, err);
    if (ok && !border) {
        add_fine_pixels(resampler, mapping, &pixels,
                        (int)fmin(fmax(LARGEST_PATCH / 2 / size, 1), piece.columns));
    }
    for (int row = piece.row; ok && border && row < piece.row + piece.rows; row++) {
        for (int column = piece.column; column < piece.column + piece.columns; column++) {
            if (!isnan(altitude_or(&pixels, column, row, NAN))) {
                add_coarse_pixel(resampler, mapping, &pixels, (struct pixel){ column, row },
                                 2 * (int)ceil(size / LARGEST_PATCH / 2));
            }
        }
    }
    free(pixels.altitudes_m);
    return ok;
}

/* A stack is one block or a few neighbours. A block may have more pixels than one read. */
static bool add_stack(struct resampler *resampler, const struct mapping *mapping,
                      struct raster *raster, struct window stack, struct error *err)
{
    int rows = larger(PIXELS_PER_READ / stack.columns, 1);
    bool ok = true;

    for (int row = stack.row; ok && row < stack.row + stack.rows; row += rows) {
        const struct window piece = { stack.column, row, stack.columns, rows };
        ok = add_piece(resampler, mapping, raster, overlap(piece, stack), err);
    }
    return ok;
}

/* Each of the file's blocks is finished with before the next, so none is unpacked twice. */
bool resample_add(struct resampler *resampler, struct raster *raster, struct window window,
                  struct error *err)
{
    enum { LEAST_ROWS = 64, LARGEST_PIXEL_CELLS = 512 };
    const int columns = raster->block_columns;
    const int rows = raster->block_rows * larger(LEAST_ROWS / raster->block_rows, 1);
    struct mapping mapping;
    bool ok = map_window(&mapping, raster, window, resampler->terrain, err) &&
              (pixel_size(&mapping) < LARGEST_PIXEL_CELLS ||
               FAIL(err, ERROR_INVALID, "bad_elevation_model",
                    "its pixels are %.0f km wide, which is too coarse to fly by",
                    pixel_size(&mapping) * resampler->terrain->cell_m / 1000));

    for (int row = window.row / rows * rows; ok && row < window.row + window.rows; row += rows) {
        for (int column = window.column / columns * columns;
             ok && column < window.column + window.columns; column += columns) {
            const struct window stack = { column, row, columns, rows };
            ok = add_stack(resampler, &mapping, raster, overlap(stack, window), err);
        }
    }
    return ok;
}

void resample_end(struct resampler *resampler)
{
    struct terrain *terrain = resampler->terrain;

    for (size_t i = 0; i < terrain->rows * terrain->columns; i++) {
        const struct tally *tally = &resampler->tallies[i];
        struct terrain_cell *cell = &terrain->cells[i];

        if (tally->covered == UINT64_MAX && tally->area > 0) {
            cell->mean_m =
                fminf(fmaxf((float)(tally->sum_m / tally->area), cell->low_m), cell->high_m);
        } else {
            *cell = (struct terrain_cell){ NAN, NAN, NAN };
        }
    }
    free(resampler->tallies);
    free(resampler);
}
