"""From two spans of a sentence to trees and vectors, by the dependency pipeline's parser."""
