/* Reads a site from KML or GPX. */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formats/xml.h"
#include "core/site/files/feature.h"
#include "core/site/files/formats.h"
#include "core/site/files/human_numbers.h"

static const char SPACE[] = " \t\r\n";

struct reading {
    struct site *site;
    xml_handler *handle; /* chosen by the root element */
    struct feature feature;
    size_t skips_before; /* the number of skips before this feature began */
    char key[64];        /* the name of the open data field */

    struct shape shape;
    struct geo_point spot;
    double altitude_m;
    enum { ON_THE_GROUND, ABOVE_GROUND, ABOVE_SEA } altitude_mode;
};

static bool is(const char *name, const char *wanted)
{
    return strcmp(name, wanted) == 0;
}

/* "longitude,latitude[,altitude]", where people often put a space after a comma. */
static bool read_tuple(const char **text, double numbers[3], size_t line, struct error *err)
{
    const char *start = *text;
    size_t count = 0;
    bool goes_on = true;

    numbers[2] = 0;
    while (goes_on && count < 3) {
        char *end;
        numbers[count] = strtod(*text, &end);
        if (end == *text || !isfinite(numbers[count])) {
            break;
        }
        count++;
        *text = end + strspn(end, SPACE);
        goes_on = **text == ',';
        *text += goes_on;
    }
    return (count >= 2 && !goes_on) ||
           SITE_FAIL(err, line, "'%.*s' is not longitude,latitude in degrees with decimal points",
                     (int)fmin((double)strcspn(start, "\r\n"), 40), start);
}

static bool read_coordinates(struct reading *reading, const struct xml_element *element,
                             struct error *err)
{
    bool is_point = is(element->parent, "Point");
    size_t line = reading->feature.line;
    double numbers[3];

    for (const char *text = element->text + strspn(element->text, SPACE); *text;) {
        if (!read_tuple(&text, numbers, line, err)) {
            return false;
        }
        const struct geo_point place = { numbers[1], numbers[0] };
        if (is_point) {
            reading->spot = place;
            reading->altitude_m = numbers[2];
            return !*text || SITE_FAIL(err, line, "a Point has several coordinates");
        }
        if (!shape_add_corner(&reading->shape, place, line, err)) {
            return false;
        }
    }
    shape_end_ring(&reading->shape);
    return true;
}

/* A LineString is Google Earth's "path". People draw a closed path round a site, so that counts as
 * a polygon. */
static bool close_line(struct reading *reading, const struct xml_element *element,
                       struct error *err)
{
    const char *first = element->text + strspn(element->text, SPACE);
    size_t length = strcspn(first, SPACE);
    const char *end = first + strlen(first);

    while (end > first && strchr(SPACE, end[-1])) {
        end--;
    }
    if ((size_t)(end - first) < 4 * length || strncmp(end - length, first, length) != 0 ||
        length == 0) {
        site_skip(reading->site, reading->feature.line, "it is a line that does not close");
        return true;
    }
    return read_coordinates(reading, element, err) &&
           feature_add_shape(&reading->feature, &reading->shape, err);
}

static bool close_point(struct reading *reading, struct error *err)
{
    if (reading->altitude_mode == ABOVE_SEA) {
        site_note(reading->site,
                  "altitudes above sea level are not used, so those points have no height");
    }
    return isnan(reading->spot.latitude_deg) ||
           feature_add_point(&reading->feature, reading->spot,
                             reading->altitude_mode == ABOVE_GROUND ? reading->altitude_m : 0, err);
}

static bool close_placemark(struct reading *reading, struct error *err)
{
    const struct site *parts = &reading->feature.parts;

    if (parts->point_count + parts->area_count == 0 &&
        reading->site->skips.count == reading->skips_before) {
        site_skip(reading->site, reading->feature.line, "it has no point or polygon");
    }
    return feature_finish(&reading->feature, reading->site, err);
}

static bool close_data_field(struct reading *reading, const struct xml_element *element,
                             struct error *err)
{
    double elevation_m = NAN;

    if (reading->feature.line) {
        return feature_set(&reading->feature, reading->key, element->text, err);
    }
    human_number_parse(element->text, &elevation_m);
    return !is(reading->key, SITE_ELEVATION_KEY) ||
           site_set_elevation(reading->site, elevation_m, element->line, err);
}

static void open_in_kml(struct reading *reading, const struct xml_element *element)
{
    const char *name = element->name;

    if (is(name, "Placemark")) {
        feature_release(&reading->feature);
        reading->feature.line = element->line;
        reading->skips_before = reading->site->skips.count;
    } else if (is(name, "Point")) {
        reading->spot = GEO_NOWHERE;
        reading->altitude_mode = ON_THE_GROUND;
    } else if (is(name, "Data") || is(name, "SimpleData")) {
        text_copy(reading->key, sizeof reading->key, xml_attribute(element, "name"));
    } else if (is(name, "Track")) {
        site_skip(reading->site, element->line, "it is a line, not a point or a polygon");
    } else if (is(name, "NetworkLink") || is(name, "GroundOverlay")) {
        site_skip(reading->site, element->line, "it is a %s, which is not opened", name);
    }
}

static bool close_in_placemark(struct reading *reading, const struct xml_element *element,
                               struct error *err)
{
    const char *name = element->name;
    const char *parent = element->parent;

    if (is(name, "name") && is(parent, "Placemark")) {
        return feature_set(&reading->feature, name, element->text, err);
    }
    if (is(name, "coordinates") && (is(parent, "Point") || is(parent, "LinearRing"))) {
        return read_coordinates(reading, element, err);
    }
    if (is(name, "coordinates") && is(parent, "LineString")) {
        return close_line(reading, element, err);
    }
    if (is(name, "altitudeMode") && is(parent, "Point")) {
        reading->altitude_mode = strstr(element->text, "absolute") ? ABOVE_SEA : ON_THE_GROUND;
        if (strstr(element->text, "relativeToGround")) {
            reading->altitude_mode = ABOVE_GROUND;
        }
    }
    if (is(name, "Point")) {
        return close_point(reading, err);
    }
    if (is(name, "Polygon") || (is(name, "LinearRing") && !strstr(parent, "BoundaryIs"))) {
        return feature_add_shape(&reading->feature, &reading->shape, err);
    }
    return !is(name, "Placemark") || close_placemark(reading, err);
}

static bool handle_kml(void *context, const struct xml_element *element, struct error *err)
{
    struct reading *reading = context;

    if (element->attributes) {
        open_in_kml(reading, element);
        return true;
    }
    if (is(element->name, "SimpleData") ||
        (is(element->name, "value") && is(element->parent, "Data"))) {
        return close_data_field(reading, element, err);
    }
    return !reading->feature.line || close_in_placemark(reading, element, err);
}

static bool open_waypoint(struct reading *reading, const struct xml_element *element,
                          struct error *err)
{
    struct geo_point place;

    reading->feature.line = element->line;
    return human_number_parse(xml_attribute(element, "lat"), &place.latitude_deg) &&
                   human_number_parse(xml_attribute(element, "lon"), &place.longitude_deg)
               ? feature_add_point(&reading->feature, place, 0, err)
               : SITE_FAIL(err, element->line, "a %s needs a lat and a lon in degrees",
                           element->name);
}

/* GPX's <ele> is ignored, because it is the ground's elevation and not a flying height. */
static bool handle_gpx(void *context, const struct xml_element *element, struct error *err)
{
    struct reading *reading = context;

    if (text_is_listed(element->name, "wpt rtept")) {
        return element->attributes ? open_waypoint(reading, element, err)
                                   : feature_finish(&reading->feature, reading->site, err);
    }
    if (element->attributes && is(element->name, "trk")) {
        site_skip(reading->site, element->line, "it is a recorded track, not a list of points");
    }
    return element->attributes || !is(element->name, "name") ||
           !text_is_listed(element->parent, "wpt rtept") ||
           feature_set(&reading->feature, element->name, element->text, err);
}

static bool handle(void *context, const struct xml_element *element, struct error *err)
{
    struct reading *reading = context;

    if (!reading->handle && !text_is_listed(element->name, "gpx kml Document Folder Placemark")) {
        return SITE_FAIL(err, element->line, "this XML is <%s>, and neither KML nor GPX",
                         element->name);
    }
    if (!reading->handle) {
        reading->handle = is(element->name, "gpx") ? handle_gpx : handle_kml;
    }
    return reading->handle(reading, element, err);
}

bool site_read_xml(const char *text, size_t length, struct site *site, struct error *err)
{
    struct reading reading = { .site = site };
    bool ok = xml_read(text, length, handle, &reading, err);

    feature_release(&reading.feature);
    free(reading.shape.corners);
    return ok;
}
