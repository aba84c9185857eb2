"""Support vector machines on parse trees and on pairs of them."""
