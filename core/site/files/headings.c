#include "core/site/files/headings.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/site/files/human_numbers.h"

enum { LONGEST = 64 };

/* A shapefile cuts names to ten letters, as in "heightAbov". */
static const char *const HEADINGS[HEADING_OTHER][2] = {
    [HEADING_ID] = { "id", "id pointid idpunto" },
    [HEADING_NAME] = { "name", "name pointname nombre nombrepunto nombredelpunto label etiqueta" },
    [HEADING_LATITUDE] = { "latitude",
                           "latitude lat latitud gpslat gpslatitude decimallatitude declat" },
    [HEADING_LONGITUDE] = { "longitude", "longitude lon lng long longitud gpslon gpslng gpslong "
                                         "gpslongitude decimallongitude declon declong" },
    [HEADING_Y] = { "y", "y pointy coordy coordenaday ycoordinate" },
    [HEADING_X] = { "x", "x pointx coordx coordenadax xcoordinate" },
    [HEADING_YCOORD] = { "y", "ycoord" },
    [HEADING_XCOORD] = { "x", "xcoord" },
    [HEADING_NORTHING] = { "northing", "northing norte utmy yutm utmn utmnorthing utmnorte" },
    [HEADING_EASTING] = { "easting", "easting este utmx xutm utme utmeasting utmeste" },
    [HEADING_HEIGHT] = { "height", "height altura" },
    [HEADING_ABOVE_GROUND] = { "heightAboveGround",
                               "heightaboveground heightabov agl alturasobreelsuelo "
                               "alturasobreelterreno" },
    [HEADING_ALTITUDE] = { "altitude", "altitude alt altitud elevation ele cota z pointz zcoord" },
    [HEADING_KIND] = { "siteKind", "sitekind" },
    [HEADING_RADIUS] = { "radius", "radius radio" },
    [HEADING_DIAMETER] = { "diameter", "diameter diametro di\u00e1metro" },
    [HEADING_TOP] = { "top", "top" },
    [HEADING_RING] = { "ring", "ring" },
    [HEADING_GEOMETRY] = { "geometry", "wkt wktgeom geom geometry thegeom" },
    [HEADING_HEMISPHERE] = { "hemisphere",
                             "ns ew eo n/s e/w e/o hemisphere hemisferio latref lonref" },
    [HEADING_LITCHI] = { "curvesize", "curvesize" },
    [HEADING_ALTITUDE_MODE] = { "altitudemode", "altitudemode" },
    [HEADING_NAME_LIKE] = { "name", "" },
};

static enum heading heading_of(const char *word)
{
    enum heading heading = *word ? 0 : HEADING_OTHER;

    while (heading < HEADING_OTHER && !text_is_listed(word, HEADINGS[heading][1])) {
        heading++;
    }
    return heading;
}

/* Removes the ending if the word has it, and has something before it. */
static bool cut_ending(char *word, const char *ending)
{
    size_t length = strlen(word);
    bool has_it = length > strlen(ending) && strcmp(word + length - strlen(ending), ending) == 0;

    if (has_it) {
        word[length - strlen(ending)] = '\0';
    }
    return has_it;
}

static bool is_degrees(enum heading heading)
{
    return heading >= HEADING_LATITUDE && heading <= HEADING_XCOORD;
}

static bool is_length(enum heading heading)
{
    return heading >= HEADING_Y && heading <= HEADING_TOP && heading != HEADING_KIND;
}

/* Finds the heading in a word that ends with its unit, as "heightft" does. Copies a unit of length
 * to `unit`, unless that has one from brackets. "longitud_m" is a length, and no longitude. */
static enum heading split_off_unit(const char *word, char unit[LONGEST])
{
    static const char *const endings[] = { "m",      "ft",   "feet",    "metres",  "meters",
                                           "metros", "pies", "km",      "cm",      "nm",
                                           "deg",    "dd",   "degrees", "decimal", "wgs84" };

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char stem[LONGEST];
        memcpy(stem, word, LONGEST);
        if (!cut_ending(stem, endings[i])) {
            continue;
        }
        enum heading heading = heading_of(stem);
        bool is_of_length = !isnan(human_number_unit_m(endings[i]));
        if (is_of_length && is_length(heading) && !*unit) {
            text_copy(unit, LONGEST, endings[i]);
        }
        if (is_of_length ? is_length(heading) : is_degrees(heading)) {
            return heading;
        }
    }
    return HEADING_OTHER;
}

static struct heading_meaning coordinate_meaning(enum heading heading, const char *unit)
{
    bool is_north = (heading - HEADING_LATITUDE) % 2 == 0;

    /* A projection has its own unit, which is metres or feet. */
    if (heading >= HEADING_Y && text_is_listed(unit, "m metres meters metros ft feet usft ftus")) {
        return (struct heading_meaning){ is_north ? HEADING_NORTHING : HEADING_EASTING, 1 };
    }
    return (struct heading_meaning){
        heading, text_is_listed(unit, "w o s west oeste south sur degw degs rad m km ft") ? NAN : 1
    };
}

struct heading_meaning heading_parse(const char *text)
{
    char word[LONGEST] = "";
    char unit[LONGEST] = "";
    const char *next = text;

    for (size_t length = 0; *next && !strchr("([", *next) && length + 1 < LONGEST; next++) {
        if (!strchr(" _-.#", *next)) {
            word[length++] = (char)tolower((unsigned char)*next);
        }
    }
    for (size_t length = 0; *next && length + 1 < LONGEST; next++) {
        if (isalpha((unsigned char)*next)) {
            unit[length++] = (char)tolower((unsigned char)*next);
        }
    }
    bool is_above_ground = strstr(word, "agl") || strstr(unit, "agl");
    if (is_above_ground && !cut_ending(word, "agl") && !cut_ending(unit, "agl") &&
        strcmp(unit, "agl") == 0) {
        *unit = '\0';
    }
    char *middle = is_above_ground ? strstr(word + 1, "agl") : NULL; /* as in "height_agl_m" */
    if (middle) {
        memmove(middle, middle + strlen("agl"), strlen(middle + strlen("agl")) + 1);
    }

    enum heading heading = heading_of(word);
    heading = heading == HEADING_OTHER ? split_off_unit(word, unit) : heading;
    if (heading == HEADING_OTHER &&
        (strcasestr(text, "name") || strcasestr(text, "nombre") || strcasestr(text, "title"))) {
        heading = HEADING_NAME_LIKE;
    }
    if (heading >= HEADING_LATITUDE && heading <= HEADING_EASTING) {
        return coordinate_meaning(heading, unit);
    }
    if (is_above_ground && (heading == HEADING_HEIGHT || heading == HEADING_ALTITUDE)) {
        heading = HEADING_ABOVE_GROUND;
    }
    return (struct heading_meaning){ heading, *unit ? human_number_unit_m(unit) : 1 };
}

const char *heading_name(enum heading heading)
{
    return HEADINGS[heading][0];
}
