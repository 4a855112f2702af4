#include "core/site/files/human_numbers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/base/memory.h"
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

/* What word processors and web pages write in place of ASCII. */
static const struct {
    const char *sign;
    char plain;
} SIGNS[] = {
    { "\u2212", '-' },  { "\u2013", '-' }, { "\u00a0", ' ' },  { "\u00b0", '*' },
    { "\u00ba", '*' },  { "\u02da", '*' }, { "\u2032", '\'' }, { "\u2019", '\'' },
    { "\u00b4", '\'' }, { "\u2033", '"' }, { "\u201d", '"' },  { "''", '"' },
    { ",", '.' },
};

enum heading typed_heading(const char *text)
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

double typed_scale(const char *heading)
{
    enum heading kind = typed_heading(heading);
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

static char take_letter(const char **text)
{
    bool may_be_a_sign = (unsigned char)**text > 127 || strchr("',", **text);

    for (size_t i = 0; may_be_a_sign && i < COUNT_OF(SIGNS); i++) {
        if (strncmp(*text, SIGNS[i].sign, strlen(SIGNS[i].sign)) == 0) {
            *text += strlen(SIGNS[i].sign);
            return SIGNS[i].plain;
        }
    }
    return (char)toupper((unsigned char)*(*text)++);
}

/* In ASCII and upper case, with * for the degree sign and no space at its end. */
static bool make_plain(const char *text, char plain[LONGEST])
{
    size_t length = 0;

    while (*text && length + 1 < LONGEST) {
        plain[length++] = take_letter(&text);
    }
    while (length > 0 && plain[length - 1] == ' ') {
        length--;
    }
    plain[length] = '\0';
    return !*text;
}

static bool plain_number(const char *plain, double *value)
{
    plain += strspn(plain, " ");
    return !plain[strspn(plain, "+-.0123456789E")] && text_to_real(plain, value);
}

bool typed_number(const char *text, double *value)
{
    char plain[LONGEST];

    return make_plain(text, plain) && plain_number(plain, value);
}

bool typed_metres(const char *text, double *metres)
{
    char plain[LONGEST];

    if (!make_plain(text, plain)) {
        return false;
    }
    char *unit = strchr(plain, 'M');
    if (unit && !unit[1]) {
        *unit = '\0';
    }
    return typed_number(plain, metres);
}

/* Only the last of the three may have a fraction, and each has its own sign or none. */
static bool read_sexagesimal(char *text, double *degrees)
{
    static const char *const units[] = { "*D:", "':", "\"" };
    double part = 0;

    *degrees = 0;
    for (int i = 0; i < 3 && part == floor(part); i++) {
        char *end = text + strspn(text, "0123456789.");
        char *next = end + strspn(end, " ");
        next += *next && strchr(units[i], *next);
        next += strspn(next, " ");
        bool is_last = !*next;
        if (next == end && !is_last) {
            return false;
        }
        *end = '\0';
        if (!text_to_real(text, &part) || (i > 0 && part >= 60)) {
            return false;
        }
        *degrees += part / pow(60, i);
        if (is_last) {
            return true;
        }
        text = next;
    }
    return false;
}

bool typed_degrees(const char *text, bool is_latitude, double *degrees)
{
    const char *hemispheres = is_latitude ? "NS" : "EWO"; /* oeste */
    char plain[LONGEST] = "";

    if (!make_plain(text, plain) || !*plain) {
        return false;
    }
    if (plain_number(plain, degrees)) {
        return true;
    }
    char *first = plain + strspn(plain, " ");
    char *last = plain + strlen(plain) - 1;
    char sign = '+';
    if (strchr(hemispheres, *last)) {
        sign = *last;
        *last = '\0';
    } else if (strchr(hemispheres, *first) || strchr("+-", *first)) {
        sign = *first++;
    }
    bool ok = read_sexagesimal(first + strspn(first, " "), degrees);
    *degrees *= strchr("-SWO", sign) ? -1 : 1;
    return ok;
}
