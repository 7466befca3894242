// A non-semantic instruction whose string must outlive the debug information.
#version 450
#extension GL_EXT_debug_printf : require
void main() {
    debugPrintfEXT("invocation %u", gl_LocalInvocationIndex);
}
