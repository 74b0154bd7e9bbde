"""How trees and their figures look: words, layout, pictures, tables and charts."""
