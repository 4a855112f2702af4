#include "core/site/files/headings.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/base/text.h"

enum { LONGEST = 64 };

static const double FOOT_M = 0.3048;

static const char *const HEADINGS[HEADING_OTHER][2] = {
    [HEADING_ID] = { "id", "id pointid idpunto" },
    [HEADING_NAME] = { "name", "name pointname nombre nombrepunto nombredelpunto label etiqueta" },
    [HEADING_LATITUDE] = { "latitude", "latitude lat latitud latdeg latitudedeg latdd" },
    [HEADING_LONGITUDE] = { "longitude",
                            "longitude lon lng long longitud londeg longitudedeg londd" },
    [HEADING_X] = { "x", "x" },
    [HEADING_Y] = { "y", "y" },
    [HEADING_HEIGHT] = { "height", "height heightm heightft altura alturam agl" },
    [HEADING_ALTITUDE] = { "altitude", "altitude altitudem alt altitud elevation ele cota z" },
    [HEADING_KIND] = { "siteKind", "sitekind" },
    [HEADING_RADIUS] = { "radius", "radius radio" },
    [HEADING_TOP] = { "top", "top" },
    [HEADING_RING] = { "ring", "ring" },
    [HEADING_PROJECTED] = { "easting", "easting northing este norte utmx utmy xutm yutm" },
    [HEADING_HEMISPHERE] = { "hemisphere",
                             "ns ew eo n/s e/w e/o hemisphere hemisferio latref lonref" },
    [HEADING_LITCHI] = { "curvesize", "curvesize" },
};

enum heading heading_parse(const char *text)
{
    char word[LONGEST];
    size_t length = 0;

    for (; *text && !strchr("([", *text) && length + 1 < sizeof word; text++) {
        if (!strchr(" _-.#", *text)) {
            word[length++] = (char)tolower((unsigned char)*text);
        }
    }
    word[length] = '\0';
    for (enum heading heading = 0; heading < HEADING_OTHER; heading++) {
        if (length > 0 && text_is_listed(word, HEADINGS[heading][1])) {
            return heading;
        }
    }
    return HEADING_OTHER;
}

double heading_unit_scale(const char *heading)
{
    enum heading kind = heading_parse(heading);
    char unit[LONGEST];
    size_t length = 0;

    if (strlen(heading) > 2 && strcasecmp(heading + strlen(heading) - 2, "ft") == 0) {
        return FOOT_M;
    }
    for (heading += strcspn(heading, "(["); *heading && length + 1 < sizeof unit; heading++) {
        if (isalpha((unsigned char)*heading)) {
            unit[length++] = (char)tolower((unsigned char)*heading);
        }
    }
    unit[length] = '\0';
    if (length == 0) {
        return 1;
    }
    if (kind >= HEADING_LATITUDE && kind <= HEADING_Y) {
        return text_is_listed(unit, "w o s west oeste south sur degw degs rad m km ft") ? NAN : 1;
    }
    if (text_is_listed(unit, "ft feet pies ftagl")) {
        return FOOT_M;
    }
    return text_is_listed(unit, "m metres meters metros agl magl") ? 1 : NAN;
}

const char *heading_name(enum heading heading)
{
    return HEADINGS[heading][0];
}
