/* A core's log function takes a variable number of arguments, which stable Rust cannot define. */
#include <stdarg.h>
#include <stdio.h>

void onlooker_core_logged(unsigned level, const char *text);

void onlooker_core_log(unsigned level, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    int length = format ? vsnprintf(text, sizeof text, format, arguments) : -1;
    va_end(arguments);
    if (length > 0)
        onlooker_core_logged(level, text);
}
