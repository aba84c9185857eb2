"""Formats that hold parse trees and vectors."""
