"""PMML, the XML in which SPSS Statistics and Modeler save their trees and scoring engines take them."""
