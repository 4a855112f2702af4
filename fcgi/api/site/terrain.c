/* /terrain: imports, reads and removes the site's elevation model. */
#include "sql/site/terrain.h"

#include "core/base/text.h"
#include "fcgi/api/handlers.h"
#include "sql/site/terrain_import.h"

/* A larger grid is sent with each square of four cells as one. */
enum { MAX_CELLS_SENT = TERRAIN_MAX_CELLS / 4 };

json_t *terrain_post(struct request *request, struct error *err)
{
    const char *name = request_text(request, "name");
    struct elevation_model model = {
        .name = name && *name ? name : "model",
        .crs = request_text(request, "crs"),
        .altitude_unit = request_text(request, "altitudeUnit"),
    };
    struct db *fleet = request_fleet_db(request, err);
    bool is_dry_run = false;
    bool ok = fleet && request_switch(request, "dryRun", &is_dry_run, err) &&
              gdal_files_add(&model.files, model.name, request->upload_fd, err);
    json_t *report = ok ? terrain_import(fleet, &model, is_dry_run, err) : NULL;

    gdal_files_close(&model.files);
    return report;
}

json_t *terrain_delete(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);

    return fleet && terrain_remove(fleet, err) ? json_object() : NULL;
}

static json_t *altitude_to_json(double altitude_m)
{
    return isnan(altitude_m) ? json_null() : json_real(round(altitude_m * 100) / 100);
}

static double mean_of_square(const struct terrain *terrain, size_t row, size_t column, size_t side)
{
    double sum_m = 0;

    for (size_t i = 0; i < side * side; i++) {
        sum_m += terrain->cells[(row + i / side) * terrain->columns + column + i % side].mean_m;
    }
    return sum_m / (double)(side * side);
}

static json_t *describe_grid(const struct terrain *terrain, const json_t *summary)
{
    size_t side = terrain->rows * terrain->columns > MAX_CELLS_SENT ? 2 : 1;
    size_t rows = terrain->rows / side;
    size_t columns = terrain->columns / side;
    double cell_m = terrain->cell_m * (double)side;
    struct geo_point north_east = plane_place(
        &terrain->plane, (struct geo_offset){ (double)rows * cell_m, (double)columns * cell_m });
    json_t *altitudes = json_array();

    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            json_array_append_new(altitudes, altitude_to_json(mean_of_square(terrain, row * side,
                                                                             column * side, side)));
        }
    }
    json_t *grid = json_deep_copy(summary);
    json_object_update_new(
        grid, json_pack("{s:f, s:f, s:f, s:I, s:I, s:o}", "north", north_east.latitude_deg, "east",
                        north_east.longitude_deg, "cell", cell_m, "rows", (json_int_t)rows,
                        "columns", (json_int_t)columns, "altitudes", altitudes));
    return grid;
}

static json_t *describe_place(const struct terrain *terrain, struct geo_point place,
                              struct error *err)
{
    double altitude_m = terrain_altitude_m(terrain, place);

    if (isnan(altitude_m)) {
        error_set(err, ERROR_NOT_FOUND, "no_terrain_data",
                  "the elevation model has no data at %.6f, %.6f", place.latitude_deg,
                  place.longitude_deg);
        return NULL;
    }
    return json_pack("{s:o}", "altitude", altitude_to_json(altitude_m));
}

/* Gives GEO_NOWHERE if the query has no place. */
static bool read_place(const struct request *request, struct geo_point *place, struct error *err)
{
    const char *latitude = request_text(request, "latitude");
    const char *longitude = request_text(request, "longitude");

    *place = GEO_NOWHERE;
    return (!latitude && !longitude) ||
           (latitude && longitude && text_to_real(latitude, &place->latitude_deg) &&
            text_to_real(longitude, &place->longitude_deg) && geo_is_valid(*place)) ||
           FAIL(err, ERROR_INVALID, "bad_parameter",
                "a place needs both a latitude and a longitude, in degrees");
}

json_t *terrain_get(struct request *request, struct error *err)
{
    struct geo_point place;
    struct db *fleet = read_place(request, &place, err) ? request_fleet_db(request, err) : NULL;
    struct terrain terrain = { 0 };
    json_t *answer = NULL;

    if (!fleet || !db_begin_reading(fleet, err)) {
        return NULL;
    }
    json_t *summary = terrain_summary(fleet, err);
    if (db_end(fleet, summary && terrain_load(fleet, &terrain, err), err) &&
        (terrain.cells ||
         FAIL(err, ERROR_NOT_FOUND, "no_terrain", "the site has no elevation model"))) {
        answer = geo_is_valid(place) ? describe_place(&terrain, place, err)
                                     : describe_grid(&terrain, summary);
    }
    json_decref(summary);
    terrain_free(&terrain);
    return answer;
}
