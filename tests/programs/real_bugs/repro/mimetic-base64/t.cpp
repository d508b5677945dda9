#include <iostream>
#include <iterator>
#include <string>
#include <mimetic/codec/base64.h>

int main() {
    const std::string body = "RGVhciByZWFkZXIs\r\nIGhlbGxvIGFnYWlu\r\n";
    std::string text;
    mimetic::Base64::Decoder decoder;
    decoder.process(body.begin(), body.end(), std::back_inserter(text));
    std::cout << text.size() << " bytes\n";
    return text != "Dear reader, hello again";
}
