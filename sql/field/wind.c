#include "sql/field/wind.h"

#include <string.h>

/* Many weather stations report every 10 minutes. */
enum { MAX_AGE_MS = 15 * MINUTE_MS, MAX_READINGS = 120 };

struct wind_part {
    const char *const *magnitudes; /* the first that has readings is used */
    const char *unit;
    bool may_lack_unit;
    double min; /* beyond these lie the numbers, such as -999, by which loggers say "no data" */
    double max;
};

static const struct wind_part SPEED = {
    .magnitudes = (const char *const[]){ "wind_speed", "windSpeed", "wind-speed", "wind speed",
                                         "windspeed", "wind", "velocidad_viento", "viento", NULL },
    .unit = "m/s",
    .max = 75,
};

static const struct wind_part DIRECTION = {
    .magnitudes = (const char *const[]){ "wind_direction", "windDirection", "wind-direction",
                                         "wind direction", "wind_dir", "direccion_viento", NULL },
    .unit = "deg",
    .may_lack_unit = true,
    .min = -180,
    .max = 360,
};

bool wind_is_direction(const char *magnitude)
{
    const char *const *name = DIRECTION.magnitudes;

    while (*name && strcmp(*name, magnitude) != 0) {
        name++;
    }
    return *name;
}

/* A sensor with no place might be another site's, so it counts only if no sensor has a place. */
static void keep_credible(const struct wind_part *part, struct reading_set *set)
{
    bool has_placed = false;
    size_t kept = 0;

    for (size_t i = 0; i < set->count; i++) {
        const struct field_reading *reading = &set->items[i].reading;
        bool is_placed = geo_is_valid(reading->place);
        if (reading->value >= part->min && reading->value <= part->max &&
            (is_placed || !has_placed)) {
            kept = is_placed && !has_placed ? 0 : kept;
            has_placed |= is_placed;
            set->items[kept++] = set->items[i];
        }
    }
    set->count = kept;
}

static bool load_part(struct reading_search search, const struct wind_part *part,
                      struct reading_set *set, struct error *err)
{
    bool ok = true;

    for (const char *const *name = part->magnitudes; ok && *name && set->count == 0; name++) {
        struct reading_search of_name = search;
        of_name.magnitude = *name;
        reading_set_release(set);
        ok = reading_search_gather(&of_name, search.time_ms - MAX_AGE_MS, MAX_READINGS, set, err);
        bool lacks_unit = part->may_lack_unit && !*reading_set_commonest_unit(set);
        reading_set_convert(set, lacks_unit ? "" : part->unit);
        keep_credible(part, set);
        reading_search_release(&of_name);
    }
    return ok;
}

bool wind_load(struct reading_store *store, const struct reading_area *area, int64_t time_ms,
               struct geo_offset *wind, struct error *err)
{
    const struct reading_search search = {
        .store = store, .time_ms = time_ms, .area = *area, .takes_unplaced = true
    };
    struct reading_set speeds = { 0 };
    struct reading_set directions = { 0 };
    bool ok = load_part(search, &DIRECTION, &directions, err) &&
              (directions.count == 0 || load_part(search, &SPEED, &speeds, err));

    *wind = (struct geo_offset){ NAN, NAN };
    if (ok && speeds.count > 0) {
        double speed = 0;
        for (size_t i = 0; i < speeds.count; i++) {
            speed += speeds.items[i].reading.value / (double)speeds.count;
        }
        /* A direction says where the wind comes from. The mean is of vectors, so 350 and 10 degrees
         * give north, and a wind that keeps turning gives little motion. */
        *wind = (struct geo_offset){ 0, 0 };
        for (size_t i = 0; i < directions.count; i++) {
            double from = geo_radians(directions.items[i].reading.value);
            wind->north_m -= speed * cos(from) / (double)directions.count;
            wind->east_m -= speed * sin(from) / (double)directions.count;
        }
    }
    reading_set_release(&speeds);
    reading_set_release(&directions);
    return ok;
}
