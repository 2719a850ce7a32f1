package dev.eda;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Marks what is public only so that EDA's other packages can reach it. It may change in any release. */
@Documented
@Target({ElementType.TYPE, ElementType.METHOD})
@interface Internal {}
