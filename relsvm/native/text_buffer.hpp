// Text that grows by short pieces. std::string makes a call for each, which costs more than a
// label.
#pragma once

#include <cstring>
#include <string_view>
#include <vector>

namespace relsvm {

class TextBuffer {
public:
    // Room to read past the end of the text, so that append_padded can copy whole blocks.
    static constexpr size_t PADDING = 16;

    operator std::string_view() const { return {bytes_.data(), size_}; }
    const char* data() const { return bytes_.data(); }
    size_t size() const { return size_; }
    void clear() { size_ = 0; }

    TextBuffer& operator+=(char byte) {
        *extend(1) = byte;
        return *this;
    }
    TextBuffer& operator+=(std::string_view text) { return append(text); }
    TextBuffer& append(std::string_view text) {
        char* out = extend(text.size());
        for (char byte : text) *out++ = byte;
        return *this;
    }
    // For a part of another TextBuffer.
    void append_padded(std::string_view text) {
        char* out = extend(text.size());
        if (text.size() <= PADDING) std::memcpy(out, text.data(), PADDING);
        else std::memcpy(out, text.data(), text.size());
    }

private:
    char* extend(size_t count) {
        if (size_ + count + PADDING > bytes_.size()) bytes_.resize(2 * (size_ + count + PADDING));
        size_ += count;
        return bytes_.data() + size_ - count;
    }

    std::vector<char> bytes_ = std::vector<char>(1024);
    size_t size_ = 0;
};

}  // namespace relsvm
