#include "ingest/gdal/conversion.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "ingest/gdal/projection.h"

/* A country often uses one UTM zone well beyond the zone's edge. */
static const double BEYOND_AREA_DEG = 5;

void conversion_add_note(json_t *notes, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    text_repair_utf8(text, strlen(text));
    json_array_append_new(notes, json_pack("{s:s}", "text", text));
    free(text);
}

static const char *name_of(OGRSpatialReferenceH system)
{
    return OSRGetName(system) ? OSRGetName(system) : "an unnamed projection";
}

bool conversion_start(struct conversion *conversion, const char *name, OGRSpatialReferenceH own,
                      json_t *notes, struct error *err)
{
    if (own && *name) {
        conversion_add_note(notes, PROJECTION_UNUSED_NOTE, name);
    }
    *conversion = (struct conversion){ projection_choose(name, own, err), NULL, notes };
    if (!conversion->source) {
        return false;
    }
    if (!OSRIsGeographic(conversion->source) || !strstr(name_of(conversion->source), "WGS 84")) {
        conversion_add_note(notes, "coordinates are converted from %.80s",
                            name_of(conversion->source));
    }
    conversion->transformation =
        OCTNewCoordinateTransformation(conversion->source, projection_wgs84());
    return conversion->transformation ||
           FAIL(err, ERROR_INVALID, "bad_crs", "%.80s cannot be converted to WGS 84 degrees",
                name_of(conversion->source));
}

static bool is_far_from_area_of_use(OGRSpatialReferenceH system, double longitude, double latitude)
{
    double west;
    double south;
    double east;
    double north;

    /* An area that spans the date line has its west beyond its east. */
    return OSRGetAreaOfUse(system, &west, &south, &east, &north, NULL) && west >= -180 &&
           west < east &&
           (longitude < west - BEYOND_AREA_DEG || longitude > east + BEYOND_AREA_DEG ||
            latitude < south - BEYOND_AREA_DEG || latitude > north + BEYOND_AREA_DEG);
}

bool conversion_check(const struct conversion *conversion, double x, double y, struct error *err)
{
    const char *name = name_of(conversion->source);

    if (OSRIsProjected(conversion->source) && fabs(x) <= 180 && fabs(y) <= 90) {
        return FAIL(err, ERROR_INVALID, "bad_crs",
                    "the coordinates %g, %g look like degrees, which %.80s does not use", x, y,
                    name);
    }
    if (OCTTransform(conversion->transformation, 1, &x, &y, NULL) &&
        is_far_from_area_of_use(conversion->source, x, y)) {
        conversion_add_note(conversion->notes,
                            "%.2f, %.2f is far from where %.80s is used: is it the right "
                            "projection, and are x and y the right way round?",
                            y, x, name);
    }
    return true;
}
