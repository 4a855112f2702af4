/* Reads a site from KML, including the WPML that DJI's apps add to it. */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formats/xml.h"
#include "core/site/files/feature.h"
#include "core/site/files/formats.h"
#include "core/site/files/human_numbers.h"
#include "core/site/reading/area_kinds.h"

static const char SPACE[] = " \t\r\n";

struct kml {
    struct site_reading *reading;
    struct feature feature;
    bool has_line; /* or something else that is accounted for, although it is no part */
    char key[64];  /* the name of the open data field */

    struct shape shape;
    struct geo_point spot;
    double altitude_m;
    enum { ON_THE_GROUND, ABOVE_GROUND, ABOVE_SEA } altitude_mode;

    struct {
        char mode[32];   /* of the open folder; "" outside a DJI plan */
        char global[32]; /* the folder's height */
        char own[32];    /* the placemark's */
        bool uses_global;
    } dji_height;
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

static bool read_coordinates(struct kml *kml, const struct xml_element *element, struct error *err)
{
    bool is_point = is(element->parent, "Point");
    size_t line = kml->feature.line;
    double numbers[3];

    for (const char *text = element->text + strspn(element->text, SPACE); *text;) {
        if (!read_tuple(&text, numbers, line, err)) {
            return false;
        }
        const struct geo_point place = { numbers[1], numbers[0] };
        if (is_point) {
            kml->spot = place;
            kml->altitude_m = numbers[2];
            return !*text || SITE_FAIL(err, line, "a Point has several coordinates");
        }
        if (!shape_add_corner(&kml->shape, place, line, err)) {
            return false;
        }
    }
    return true;
}

/* A LineString is Google Earth's "path". People draw a closed path round a site, so that counts as
 * a polygon. */
static bool close_line(struct kml *kml, const struct xml_element *element, struct error *err)
{
    const char *first = element->text + strspn(element->text, SPACE);
    size_t length = strcspn(first, SPACE);
    const char *end = first + strlen(first);

    while (end > first && strchr(SPACE, end[-1])) {
        end--;
    }
    if ((size_t)(end - first) >= 4 * length && strncmp(end - length, first, length) == 0 &&
        length > 0) {
        return read_coordinates(kml, element, err) &&
               feature_add_shape(&kml->feature, &kml->shape, err);
    }
    kml->has_line = true;
    if (!kml->reading->options.areas_as) {
        site_skip(kml->reading->site, kml->feature.line, "it is a line that does not close");
        return true;
    }
    bool ok = read_coordinates(kml, element, err);
    area_kinds_offer_path(kml->reading, &kml->shape, kml->feature.name, kml->feature.line);
    return ok;
}

/* A position of a recorded track: "longitude latitude altitude". */
static bool read_track_position(struct kml *kml, const struct xml_element *element,
                                struct error *err)
{
    char *middle;
    char *end;
    double longitude_deg = strtod(element->text, &middle);
    const struct geo_point place = { strtod(middle, &end), longitude_deg };

    return end == middle || shape_add_corner(&kml->shape, place, element->line, err);
}

static void close_track(struct kml *kml)
{
    kml->has_line = true;
    if (kml->reading->options.areas_as) {
        area_kinds_offer_path(kml->reading, &kml->shape, kml->feature.name, kml->feature.line);
    } else {
        site_skip(kml->reading->site, kml->feature.line, "it is a line, not a point or a polygon");
    }
}

/* A plan's folder says what its heights are measured from, and may have one height for all its
 * waypoints. */
static void close_dji_element(struct kml *kml, const struct xml_element *element)
{
    const char *name = element->name;
    const char *text = element->text + strspn(element->text, SPACE);

    if (is(name, "heightMode") || is(name, "executeHeightMode")) {
        text_copy(kml->dji_height.mode, sizeof kml->dji_height.mode, text);
        kml->dji_height.mode[strcspn(kml->dji_height.mode, SPACE)] = '\0';
    } else if (is(name, "globalHeight")) {
        text_copy(kml->dji_height.global, sizeof kml->dji_height.global, text);
    } else if ((is(name, "height") || is(name, "executeHeight")) &&
               is(element->parent, "Placemark")) {
        text_copy(kml->dji_height.own, sizeof kml->dji_height.own, text);
    } else if (is(name, "useGlobalHeight")) {
        kml->dji_height.uses_global = *text == '1';
    }
}

static bool use_dji_height(struct kml *kml, struct error *err)
{
    const char *mode = kml->dji_height.mode;
    const char *height = kml->dji_height.uses_global && *kml->dji_height.global
                             ? kml->dji_height.global
                             : kml->dji_height.own;

    if (!*height || kml->feature.parts.point_count == 0) {
        return true;
    }
    if (is(mode, "relativeToStartPoint")) {
        return feature_set(&kml->feature, "height", height, err);
    }
    if (is(mode, "aboveGroundLevel") || is(mode, "realTimeFollowSurface")) {
        return feature_set(&kml->feature, "heightAboveGround", height, err);
    }
    site_note(kml->reading->site,
              "heights in DJI's mode '%s' are not above the take-off point or the ground, so those "
              "points have no height",
              mode);
    return true;
}

static bool close_point(struct kml *kml, struct error *err)
{
    if (kml->altitude_mode == ABOVE_SEA) {
        site_note(kml->reading->site,
                  "altitudes above sea level are not used, so those points have no height");
    }
    return isnan(kml->spot.latitude_deg) ||
           feature_add_point(&kml->feature, kml->spot,
                             kml->altitude_mode == ABOVE_GROUND ? kml->altitude_m : 0, err);
}

static bool close_placemark(struct kml *kml, struct error *err)
{
    const struct site *parts = &kml->feature.parts;

    if (parts->point_count + parts->area_count == 0 && !kml->has_line) {
        site_skip(kml->reading->site, kml->feature.line, "it has no point or polygon");
    }
    return use_dji_height(kml, err) && feature_finish(&kml->feature, kml->reading, err);
}

static bool close_data_field(struct kml *kml, const struct xml_element *element, struct error *err)
{
    double elevation_m = NAN;

    if (kml->feature.line) {
        return feature_set(&kml->feature, kml->key, element->text, err);
    }
    human_number_parse(element->text, &elevation_m);
    return !is(kml->key, SITE_ELEVATION_KEY) ||
           site_set_elevation(kml->reading->site, elevation_m, element->line, err);
}

static void open_in_kml(struct kml *kml, const struct xml_element *element)
{
    const char *name = element->name;

    if (is(name, "Placemark")) {
        feature_release(&kml->feature);
        kml->feature.line = element->line;
        kml->has_line = kml->dji_height.uses_global = false;
        *kml->dji_height.own = '\0';
    } else if (is(name, "Point")) {
        kml->spot = GEO_NOWHERE;
        kml->altitude_mode = ON_THE_GROUND;
    } else if (is(name, "Data") || is(name, "SimpleData")) {
        text_copy(kml->key, sizeof kml->key, xml_attribute(element, "name"));
    } else if (is(name, "NetworkLink") || is(name, "GroundOverlay")) {
        site_skip(kml->reading->site, element->line, "it is a %s, which is not opened", name);
    }
}

static bool close_in_placemark(struct kml *kml, const struct xml_element *element,
                               struct error *err)
{
    const char *name = element->name;
    const char *parent = element->parent;

    if (is(name, "name") && is(parent, "Placemark")) {
        return feature_set(&kml->feature, name, element->text, err);
    }
    if (is(name, "coordinates") && (is(parent, "Point") || is(parent, "LinearRing"))) {
        bool ok = read_coordinates(kml, element, err);
        shape_end_ring(&kml->shape);
        return ok;
    }
    if (is(name, "coordinates") && is(parent, "LineString")) {
        return close_line(kml, element, err);
    }
    if (is(name, "coord") && is(parent, "Track") && kml->reading->options.areas_as) {
        return read_track_position(kml, element, err);
    }
    if (is(name, "MultiTrack") || (is(name, "Track") && !is(parent, "MultiTrack"))) {
        close_track(kml);
    }
    if (is(name, "altitudeMode") && is(parent, "Point")) {
        kml->altitude_mode = strstr(element->text, "absolute") ? ABOVE_SEA : ON_THE_GROUND;
        if (strstr(element->text, "relativeToGround")) {
            kml->altitude_mode = ABOVE_GROUND;
        }
    }
    if (is(name, "Point")) {
        return close_point(kml, err);
    }
    if (is(name, "Polygon") || (is(name, "LinearRing") && !strstr(parent, "BoundaryIs"))) {
        return feature_add_shape(&kml->feature, &kml->shape, err);
    }
    return !is(name, "Placemark") || close_placemark(kml, err);
}

static bool handle_kml(void *context, const struct xml_element *element, struct error *err)
{
    struct kml *kml = context;

    if (element->attributes) {
        open_in_kml(kml, element);
        return true;
    }
    if (is(element->name, "SimpleData") ||
        (is(element->name, "value") && is(element->parent, "Data"))) {
        return close_data_field(kml, element, err);
    }
    close_dji_element(kml, element);
    return !kml->feature.line || close_in_placemark(kml, element, err);
}

bool site_read_kml(const char *bytes, size_t length, struct site_reading *reading,
                   struct error *err)
{
    struct kml kml = { .reading = reading };
    bool ok = xml_read(bytes, length, handle_kml, &kml, err);

    feature_release(&kml.feature);
    free(kml.shape.corners);
    return ok;
}
