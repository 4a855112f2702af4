#include "core/site/files/human_numbers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum { LONGEST = 64 };

/* Characters that word processors and web pages write in place of ASCII. */
static const struct {
    const char *sign;
    char plain;
} SIGNS[] = {
    { "\u2212", '-' },  { "\u2013", '-' }, { "\u00a0", ' ' },  { "\u00b0", '*' },
    { "\u00ba", '*' },  { "\u02da", '*' }, { "\u2032", '\'' }, { "\u2019", '\'' },
    { "\u00b4", '\'' }, { "\u2033", '"' }, { "\u201d", '"' },  { "''", '"' },
    { ",", '.' },
};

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

/* Converts to upper-case ASCII, with * for the degree sign, and trims trailing spaces. */
static bool to_ascii(const char *text, char plain[LONGEST])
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

static bool parse_ascii_number(const char *plain, double *value)
{
    plain += strspn(plain, " ");
    return !plain[strspn(plain, "+-.0123456789E")] && text_to_real(plain, value);
}

bool human_number_parse(const char *text, double *value)
{
    char plain[LONGEST];

    return to_ascii(text, plain) && parse_ascii_number(plain, value);
}

double human_number_unit_m(const char *unit)
{
    static const struct {
        const char *names;
        double metres;
    } units[] = {
        { "M METRE METRES METER METERS METRO METROS", 1 },
        { "FT FEET FOOT PIE PIES '", 0.3048 },
        { "KM", 1000 },
        { "CM", 0.01 },
        { "MM", 0.001 },
        { "YD YARDS", 0.9144 },
        { "NM NMI", 1852 },
    };
    char plain[LONGEST];

    for (size_t i = 0; to_ascii(unit, plain) && i < COUNT_OF(units); i++) {
        if (text_is_listed(plain, units[i].names)) {
            return units[i].metres;
        }
    }
    return NAN;
}

bool human_number_parse_length(const char *text, double unit_m, double *metres)
{
    char plain[LONGEST];

    if (!to_ascii(text, plain)) {
        return false;
    }
    char *unit = plain + strspn(plain, " +-.0123456789E");
    unit_m = *unit ? human_number_unit_m(unit) : unit_m;
    *unit = '\0';
    if (!human_number_parse(plain, metres)) {
        return false;
    }
    *metres *= unit_m;
    return isfinite(*metres);
}

/* Reads degrees, minutes and seconds. Only the last part may have a fraction. Each part may be
 * followed by its own unit symbol. */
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

bool human_number_parse_degrees(const char *text, bool is_latitude, double *degrees)
{
    const char *hemispheres = is_latitude ? "NS" : "EWO"; /* O is Spanish for west */
    char plain[LONGEST] = "";

    if (!to_ascii(text, plain) || !*plain) {
        return false;
    }
    if (parse_ascii_number(plain, degrees)) {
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

bool human_number_may_have_thousands(const char *text, const char *sample)
{
    size_t digits = strspn(text, "0123456789");
    char mark = text[digits];

    return digits >= 1 && digits <= 2 && *text != '0' && (mark == ',' || mark == '.') &&
           strspn(text + digits + 1, "0123456789") == 3 && strchr(sample, mark == ',' ? '.' : ',');
}
